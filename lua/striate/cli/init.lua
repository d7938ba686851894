---The `striate` command.
local arguments = require "striate.cli.arguments"
local errors = require "striate.errors"
local ffi = require "ffi"
local job = require "striate.cli.job"
local repl = require "striate.cli.repl"
local script = require "striate.cli.script"

ffi.cdef "int unsetenv(const char *name);"

---Loads the package. An option replaces its variable, even one that would be refused.
---@param request striate.Request
---@return table st
local function start(request)
  for _, setting in ipairs { "threads", "device" } do
    if request[setting] then
      ffi.C.unsetenv("STRIATE_" .. setting:upper())
    end
  end
  job.start(request)
  local st = require "striate"
  errors.about(
    "--threads",
    st.threads,
    request.threads and tonumber(request.threads) or request.threads
  )
  errors.about("--device", st.device, request.device)
  return st
end

---@param chunk function?
---@param message string? why there is none
---@return function
local function loaded(chunk, message)
  return chunk or error(message, 0)
end

---@param path string "-" for standard input
---@param ... string
local function run_script(path, ...)
  local folder = path:match "^(.*/)" or "./"
  package.path = ("%s;%s?.lua;%s?/init.lua"):format(package.path, folder, folder)
  loaded(script.load(path))(...)
end

---Numbers the words as Lua does: the script is 0, and its arguments follow.
---@param words string[] from 0, which is the command
---@param place integer the script's
---@return string[]
local function script_arguments(words, place)
  local numbered = {}
  for i = 0, #words do
    numbered[i - place] = words[i]
  end
  return numbered
end

---@param request striate.Request
---@param words string[]
---@param terminal striate.Terminal
---@param describe fun(problem: any): string
local function serve(request, words, terminal, describe)
  local has_work = request.script or #request.snippets > 0
  local interactive = request.interactive or (not has_work and terminal.is_present)
  local st = start(request)
  script.check_modules()
  rawset(_G, "arg", script_arguments(words, request.script or 0))
  if interactive or #request.snippets > 0 then
    rawset(_G, "st", st)
  end
  if interactive then
    terminal.survive_interrupts()
  end
  for _, code in ipairs(request.snippets) do
    loaded(loadstring(code, "=(command line)"))()
  end
  if words[request.script] == "encode" then
    require "striate.cli.encode" { unpack(words, request.script + 1) }
  elseif request.script then
    run_script(unpack(words, request.script))
  elseif not has_work and not interactive then
    run_script "-"
  end
  if interactive then
    if terminal.is_present then
      print(("Striate %s, loaded as st. Ctrl-D leaves."):format(st.version))
    end
    repl(terminal, describe)
  end
end

---@param words string[] the command line, from 0
---@param terminal striate.Terminal
---@return integer status
return function(words, terminal)
  local request
  local function describe(problem)
    local message = tostring(problem)
    return request and request.traceback and debug.traceback(message, 2) or message
  end

  local succeeded, message = xpcall(function()
    request = arguments.parse(words)
    if request.help then
      io.write(arguments.USAGE)
    elseif request.version then
      print("Striate " .. ffi.string(require("striate.native").C.st_version()))
    else
      serve(request, words, terminal, describe)
    end
  end, describe)
  job.finish(not succeeded and message or nil)
  if not succeeded then
    io.stderr:write("striate: " .. message .. "\n") -- at once, as several processes may share it
  end
  return succeeded and 0 or 1
end
