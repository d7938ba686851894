---Runs programs, above all the `striate` command.
local files = require "spec.support.files"

local process = {}

---The command that runs these specs, so that each build tests itself.
---@type string
process.striate = require("striate.build").library:gsub("libstriate%.so$", "striate")

---@param text string
---@return string word that a shell reads as `text`
function process.quote(text)
  return "'" .. text:gsub("'", [['\'']]) .. "'"
end

---@class spec.Command
---@field [integer] string the arguments
---@field program? string by default the `striate` command
---@field input? string standard input
---@field folder? string the working directory
---@field environment? table<string, string> variables to add

---@param command spec.Command
---@return string line for a shell, which sets the variables and runs the program
function process.invocation(command)
  local words = { "env" }
  for name, value in pairs(command.environment or {}) do
    table.insert(words, process.quote(name .. "=" .. value))
  end
  table.insert(words, process.quote(command.program or process.striate))
  for _, argument in ipairs(command) do
    table.insert(words, process.quote(argument))
  end
  return table.concat(words, " ")
end

---Runs a program to its end, or kills it after two minutes.
---@param command spec.Command
---@return { status: integer, output: string, errors: string }
function process.run(command)
  local streams = files.temporary_folder()
  files.write_file(streams .. "/input", command.input or "")
  local line = ("cd %s && timeout --signal=KILL 120 %s <%s >%s 2>%s; echo $?"):format(
    process.quote(command.folder or files.root),
    process.invocation(command),
    process.quote(streams .. "/input"),
    process.quote(streams .. "/output"),
    process.quote(streams .. "/errors")
  )
  local shell = assert(io.popen(line))
  local status = shell:read "*n"
  shell:close()
  return {
    status = status,
    output = files.read_file(streams .. "/output"),
    errors = files.read_file(streams .. "/errors"),
  }
end

---Runs `prepare` and then `work` in the command, and presses Ctrl-C just after `work` has begun.
---@param prepare string Lua
---@param work string Lua
---@return { status: integer, output: string, errors: string } result
---@return number seconds from Ctrl-C to the command's end
function process.interrupt(prepare, work)
  local press = "io.write(st.clock(), '\\n') keyboard = io.popen 'sleep 0.1; kill -INT $PPID'"
  local result = process.run { "-e", prepare, "-e", press, "-e", work }
  local began = assert(tonumber(result.output:match "^[^\n]*"), result.errors)
  return result, require("striate").clock() - began - 0.1
end

return process
