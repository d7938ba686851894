---Runs the command as the ranks of an MPI job on this machine.
local lfs = require "lfs"
local support = require "spec.support"

local mpi = {}

local PLUGIN = require("striate.build").library:gsub("%.so$", "-mpi.so")

---Like `describe`, but pending in a build that has no plug-in.
function mpi.describe(describe, pending, title, body)
  if lfs.attributes(PLUGIN) then
    describe(title, body)
  else
    pending(title .. " (this build has no MPI plug-in)")
  end
end

---@param command spec.Command whose words are mpirun's
function mpi.launch(command)
  local environment = { ASAN_OPTIONS = "detect_leaks=0" } -- Open MPI leaks
  local settings = support.read_file(support.root .. "/scripts/lib/local_mpi.env")
  for name, value in settings:gmatch "\n([%w_]+)=([^\n]*)" do
    environment[name] = value
  end
  for name, value in pairs(command.environment or {}) do
    environment[name] = value
  end
  command.program, command.environment = "mpirun", environment
  local result = support.run(command)
  -- As mpirun ends a job, it sometimes logs lines of its own, such as "[warn] Epoll MOD ...".
  result.errors = ("\n" .. result.errors):gsub("\n%[[^\n]*", ""):sub(2)
  return result
end

---@param count integer
---@param command spec.Command whose words follow `striate --mpi`
function mpi.run(count, command)
  local words = { "--oversubscribe", "-n", tostring(count), support.striate, "--mpi" }
  for _, word in ipairs(command) do
    words[#words + 1] = word
  end
  words.folder, words.environment = command.folder, command.environment
  return mpi.launch(words)
end

---Runs a script in a folder, with `st` loaded; with no count, without MPI.
function mpi.script(count, source, folder, environment)
  folder = folder or support.temporary_folder()
  support.write_file(folder .. "/script.lua", 'local st = require "striate" ' .. source)
  local command = { "script.lua", folder = folder, environment = environment }
  return count and mpi.run(count, command) or support.run(command)
end

function mpi.assert_succeeded(result)
  assert(result.status == 0 and result.errors == "", result.status .. ": " .. result.errors)
  return result.output
end

---Asserts that the job ended with one message, which has these parts.
function mpi.assert_ended(result, ...)
  assert(result.status == 1, result.status .. ": " .. result.errors)
  assert(result.errors:find "^striate: [^\n]*\n$", result.errors)
  support.assert_mentions(result.errors, ...)
end

return mpi
