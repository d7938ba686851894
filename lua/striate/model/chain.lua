---Chains: map layers in a row, which the engine plans and runs as one.
local Map = require "striate.map"
local Tensor = require "striate.tensor"
local ffi = require "ffi"
local native = require "striate.native"
local runtime = require "striate.runtime"

---@class striate.Chain
---@field handle ffi.cdata*
local Chain = {}
Chain.__index = Chain

---@param layers striate.Layer[]
---@param device striate.Device
---@return striate.Chain
function Chain.new(layers, device)
  local pointers = ffi.new("st_layer *[?]", #layers)
  for i, item in ipairs(layers) do
    pointers[i - 1] = item:engine_layer()
  end
  local handle =
    native.create("st_chain", "st_chain_new", pointers, #layers, runtime.device_code(device))
  -- The collector does not see through `pointers`, so `layers` must be in use until here.
  return setmetatable({ handle = handle, layers = layers }, Chain)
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

---The length of the vector of a dataset's first item.
---@param data striate.Dataset
---@return integer
function Chain:length(data)
  return native.number("int64_t", "st_chain_length", self, data)
end

---@param data striate.Dataset
---@param first integer
---@param count integer
---@param seconds? ffi.cdata* doubles, to which the time of reading and of each layer is added
---@return striate.Tensor rows
function Chain:encode(data, first, count, seconds)
  return Tensor.result("st_chain_encode", self, data, first - 1, count, seconds)
end

return Chain
