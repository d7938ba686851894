---Runs gnuplot. No text of a user's reaches the shell, and none reaches gnuplot unless quoted here.
local errors = require "striate.errors"
local scratch = require "striate.figure.scratch"

local gnuplot = {}

-- With no start-up files, and nothing from the environment that chooses a terminal or an encoding.
local COMMAND = "unset GNUTERM; LC_ALL=C.UTF-8 gnuplot --default-settings %s </dev/null 2>%s"
local NOT_FOUND = 127 -- the shell's status

local function refuse_as_missing()
  local advice = "on Debian or Ubuntu: sudo apt install gnuplot-nox"
  errors.raise("plots need gnuplot, which is not on the PATH; install it (%s)", advice)
end

---The output comes through a pipe, because gnuplot would cut a file short on a full disk and succeed.
---@param argument string a flag, or a scratch file
---@param log string a scratch file for standard error
---@return string output
local function execute(argument, log)
  local shell = assert(io.popen(COMMAND:format(argument, log) .. '; echo " $?"'))
  local written = shell:read "*a" or ""
  shell:close()
  local output, status = written:match "^(.*) (%d+)\n$"
  local messages = scratch.read(log)
  if not status then
    errors.raise "interrupted"
  elseif tonumber(status) == NOT_FOUND and messages:find "gnuplot: [%a ]*not found" then
    refuse_as_missing()
  elseif status ~= "0" then
    local last = messages:match "([^\n]*%S)%s*$" or ("it ended with status " .. status)
    errors.raise("gnuplot failed: %s", (last:gsub('^%s*".-" line %d+: ', "")))
  end
  return output
end

---Raises an error that says how to install gnuplot, unless it runs.
function gnuplot.check()
  scratch.with_files(function(new_file)
    return execute("--version", new_file())
  end)
end

---@param path string a scratch file
---@param bytes string
local function fill(path, bytes)
  local file = assert(io.open(path, "wb"))
  local is_written, reason = file:write(bytes)
  local is_closed, late_reason = file:close()
  if not is_written or not is_closed then
    errors.raise("cannot write %s: %s", path, reason or late_reason)
  end
end

---@param script string
---@param binary? string what the file holds that the script's variable `binary_file` names
---@return string output
function gnuplot.run(script, binary)
  return scratch.with_files(function(new_file)
    local input = new_file()
    if binary then
      local path = new_file()
      fill(path, binary)
      script = ("binary_file = %s\n%s"):format(gnuplot.quote(path), script)
    end
    fill(input, script)
    local output = execute(input, new_file())
    if output == "" then
      errors.raise "gnuplot drew nothing"
    end
    return output
  end)
end

---Text as a string of gnuplot's. All but letters and spaces are written in octal, so that its
---reader meets no quote, backtick, macro or end of line, and takes no digit into an escape.
---@param text string
---@return string
function gnuplot.quote(text)
  local escaped = text:gsub("[^A-Za-z ]", function(byte)
    return ("\\%03o"):format(byte:byte())
  end)
  return '"' .. escaped .. '"'
end

return gnuplot
