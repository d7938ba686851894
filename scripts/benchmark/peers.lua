---Runs the programs in scripts/peers on the very arrays that Striate was timed on.
local cjson = require "cjson"
local measure = require "measure"
local st = require "striate"

local quote = measure.quote

local peers = {}

local FOLDER = debug.getinfo(1, "S").source:match "^@(.-)peers%.lua$" .. "../peers/"

---@class bench.PeerTime
---@field seconds number
---@field method string

---@param settings bench.Settings
---@param program string
---@param arrays table<string, striate.Tensor>
---@param folder string
---@return string output
local function run_in(settings, program, arrays, folder)
  for name, array in pairs(arrays) do
    st.save(("%s/%s.npy"):format(folder, name), array)
  end
  local command = ("OMP_NUM_THREADS=%d NUMBA_NUM_THREADS=%d %s -B %s %s %s %s"):format(
    st.threads(),
    st.threads(),
    quote(settings.python),
    quote(FOLDER .. program .. ".py"),
    quote(folder),
    settings.device,
    settings.mode or ""
  )
  local pipe = assert(io.popen(command))
  local output = pipe:read "*a"
  pipe:close()
  return output
end

---@param settings bench.Settings
---@param program string
---@param arrays table<string, striate.Tensor>
---@return table<string, bench.PeerTime> times by name; none if Python lacks the peer's packages
function peers.run(settings, program, arrays)
  if settings.no_peers then
    return {}
  end
  local output = measure.in_folder(function(folder)
    return run_in(settings, program, arrays, folder)
  end)
  if output == "" then
    io.stderr:write(("The %s peer gave no time.\n"):format(program))
    return {}
  end
  return cjson.decode(output)
end

return peers
