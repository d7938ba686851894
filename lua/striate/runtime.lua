---Devices, threads, time and memory.
local errors = require "striate.errors"
local ffi = require "ffi"
local native = require "striate.native"
local option = require "striate.option"

local C = native.C

local runtime = {}

---@alias striate.Device "cpu"|"cuda"

local DEVICE_CODES = { cpu = C.ST_CPU, cuda = C.ST_CUDA }

runtime.version = ffi.string(C.st_version())

---The engine's number for a device.
---@param device striate.Device
---@return integer
function runtime.device_code(device)
  if not DEVICE_CODES[device] then
    errors.raise("the device must be 'cpu' or 'cuda', not %s", errors.describe(device))
  end
  return DEVICE_CODES[device]
end

---@param code integer|ffi.cdata*
---@return striate.Device
function runtime.device_name(code)
  return code == C.ST_CUDA and "cuda" or "cpu"
end

---@type striate.Device
local default_device = "cpu"

---The device on which new models run. With an argument, sets it.
---@param device? striate.Device
---@return striate.Device
function runtime.device(device)
  if device ~= nil then
    native.call("st_device_open", runtime.device_code(device))
    default_device = device
  end
  return default_device
end

---The devices that can be used here.
---@return striate.Device[]
function runtime.devices()
  return C.st_device_open(C.ST_CUDA) == C.ST_OK and { "cpu", "cuda" } or { "cpu" }
end

---The instruction set or the card behind a device.
---@param device? striate.Device
---@return string
function runtime.hardware(device)
  local description = ffi.new "const char *[1]"
  native.call("st_device_describe", runtime.device_code(device or default_device), description)
  return ffi.string(description[0])
end

---Waits for the work queued on a device. Reading a result does so too; this is for timing.
---@param device? striate.Device
function runtime.synchronize(device)
  native.call("st_device_synchronize", runtime.device_code(device or default_device))
end

---Whether the user has given a number of threads, which MPI's ranks then keep to.
runtime.has_chosen_threads = (os.getenv "OMP_NUM_THREADS" or "") ~= ""

---How many threads the engine uses. With an argument, sets it.
---@param count? integer
---@return integer
function runtime.threads(count)
  if count ~= nil then
    if not option.is_integer(count) then
      errors.raise("the number of threads must be a whole number, not %s", errors.describe(count))
    end
    native.call("st_set_threads", count)
    runtime.has_chosen_threads = true
  end
  return C.st_threads()
end

---Wall time in seconds.
---@return number
function runtime.clock()
  return C.st_clock()
end

---Bytes of the engine's memory: in use, the most ever in use, and kept for reuse.
---@return { live: integer, peak: integer, cached: integer }
function runtime.memory()
  local use = C.st_memory()
  return { live = tonumber(use.live), peak = tonumber(use.peak), cached = tonumber(use.cached) }
end

---@param variable string
---@param apply fun(value: string)
local function follow_environment(variable, apply)
  local value = os.getenv(variable)
  if value and value ~= "" then
    errors.about(variable, apply, value)
  end
end

follow_environment("STRIATE_DEVICE", runtime.device)
follow_environment("STRIATE_THREADS", function(value)
  runtime.threads(tonumber(value) or value --[[@as integer]])
end)

return runtime
