---The command's arguments. As in Lua, all that follows the script's name is the script's own.
local errors = require "striate.errors"

local arguments = {}

arguments.USAGE = [=[
Usage: striate [OPTION...] [SCRIPT [ARG...]]
       striate encode (--model FILE | --preset NAME) IMAGES -o OUT

Runs a Lua script, or else the REPL. SCRIPT may be - for standard input.
`striate encode` writes the features of images; see striate encode --help.

  -e CODE         run CODE first, with the package loaded as `st`
  -i              enter the REPL afterwards
  --threads N     use N threads (default: $STRIATE_THREADS, or all usable cores)
  --device NAME   run new models on cpu or cuda (default: $STRIATE_DEVICE, or cpu)
  --mpi           share the work among the processes that mpirun or srun starts
  --no-mpi        let each of those processes run on its own
  --traceback     show the calls that led to an error
  -v, --version   print the version
  -h, --help      print this help
]=]

---@class striate.Request
---@field snippets string[] the code of each -e
---@field script integer? which word names the script
---@field threads string?
---@field device string?
---@field interactive boolean?
---@field mpi boolean?
---@field no_mpi boolean?
---@field reads_input boolean whether the script or the REPL's entries come from standard input
---@field traceback boolean?
---@field version boolean?
---@field help boolean?

local FLAGS = {
  ["-i"] = "interactive",
  ["--mpi"] = "mpi",
  ["--no-mpi"] = "no_mpi",
  ["--traceback"] = "traceback",
  ["-v"] = "version",
  ["--version"] = "version",
  ["-h"] = "help",
  ["--help"] = "help",
}
local EXAMPLES = { ["-e"] = "'print(st.version)'", ["--threads"] = "2", ["--device"] = "cpu" }

---@param word string
---@return string name, string? value if it is written `--name=value`
local function split(word)
  local name, value = word:match "^(%-%-[^=]+)=(.*)$"
  return name or word, value
end

---The settings may also follow `encode`, and are needed before the package is loaded for it.
---@param request table<string, any>
---@param words string[]
local function add_late_settings(request, words)
  for i = request.script + 1, #words do
    local name, value = split(words[i])
    if name == "--threads" or name == "--device" then
      request[name:sub(3)] = value or words[i + 1]
    elseif name == "--mpi" or name == "--no-mpi" then
      request[FLAGS[name]] = true
    end
  end
end

---@param words string[]
---@return striate.Request
function arguments.parse(words)
  ---@type table<string, any>
  local request = { snippets = {} }
  local i = 1
  while words[i] and words[i]:match "^%-." do
    local word = words[i]
    local name, value = split(word)
    i = i + 1
    if word == "--" then
      break
    elseif FLAGS[word] then
      request[FLAGS[word]] = true
    elseif not EXAMPLES[name] then
      errors.raise("there is no option '%s'; see striate --help", word)
    else
      if not value then
        value, i = words[i], i + 1
      end
      if not value then
        errors.raise("%s needs a value, as in %s %s", name, name, EXAMPLES[name])
      elseif name == "-e" then
        table.insert(request.snippets, value)
      else
        request[name:sub(3)] = value
      end
    end
  end
  request.script = words[i] and i
  local has_work = words[i] or #request.snippets > 0
  request.reads_input = request.interactive or words[i] == "-" or not has_work
  if words[i] == "encode" then
    add_late_settings(request, words)
  end
  return request
end

return arguments
