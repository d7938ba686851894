---Chains: map layers in a row, which the engine plans and runs as one.
local Map = require "striate.map"
local Tensor = require "striate.tensor"
local ffi = require "ffi"
local native = require "striate.native"
local runtime = require "striate.runtime"

---@class striate.Chain
---@field handle ffi.cdata*
---@field branches? striate.Layer[][]
local Chain = {}
Chain.__index = Chain

---@param layers striate.Layer[]
---@return ffi.cdata* pointers which the collector does not see through, so keep `layers` in use
local function pointers_to(layers)
  local pointers = ffi.new("st_layer *[?]", #layers)
  for i, item in ipairs(layers) do
    pointers[i - 1] = item:engine_layer()
  end
  return pointers
end

---@param layers striate.Layer[]
---@param device striate.Device
---@param branches? striate.Layer[][] that each go on from the last map to a vector
---@return striate.Chain
function Chain.new(layers, device, branches)
  local code = runtime.device_code(device)
  local handle = native.create("st_chain", "st_chain_new", pointers_to(layers), #layers, code)
  for _, branch in ipairs(branches or {}) do
    native.call("st_chain_add_branch", handle, pointers_to(branch), #branch)
  end
  return setmetatable({ handle = handle, layers = layers, branches = branches }, Chain)
end

---@param input any an `st_shape`
---@return any
function Chain:shape(input)
  local output = ffi.new "st_shape"
  native.call("st_chain_shape", self, input, output)
  return output
end

---@param map striate.Map
---@param flow? striate.Flow for the result to carry
---@param seconds? ffi.cdata* doubles, to which each layer's time is added
---@return striate.Map|striate.Tensor
function Chain:apply(map, flow, seconds)
  local shape = ffi.new "st_shape" --[[@as any]]
  local values = map.values
  local activity, disparity = native.create_several(
    "st_tensor",
    2,
    "st_chain_apply",
    self,
    map.shape,
    values.activity,
    values.disparity,
    seconds,
    shape
  )
  if shape.levels == 0 then
    return Tensor.wrap(activity)
  end
  return Map.wrap(shape, Tensor.wrap(activity), disparity and Tensor.wrap(disparity), flow)
end

---The length of all the vectors of a dataset's first item.
---@param data striate.Dataset
---@return integer
function Chain:length(data)
  return native.number("int64_t", "st_chain_length", self, data)
end

---@param data striate.Dataset
---@param first integer
---@param count integer
---@param seconds? ffi.cdata* doubles, to which the time of reading and of each layer is added
---@return striate.Tensor[] rows of each branch, or else of the chain itself
function Chain:encode(data, first, count, seconds)
  local ends = self.branches and #self.branches or 1
  local handles =
    native.create_list("st_tensor", ends, "st_chain_encode", self, data, first - 1, count, seconds)
  local rows = {}
  for k, handle in ipairs(handles) do
    rows[k] = Tensor.wrap(handle)
  end
  return rows
end

return Chain
