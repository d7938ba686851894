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
  local built, pointers = {}, ffi.new("st_layer *[?]", #layers)
  for i, item in ipairs(layers) do
    built[i] = item.declaration.build(item)
    pointers[i - 1] = built[i]
  end
  local handle =
    native.create("st_chain", "st_chain_new", pointers, #layers, runtime.device_code(device))
  -- The collector does not see through `pointers`, so `built` must be in use until here.
  return setmetatable({ handle = handle, built = built }, Chain)
end

---Refuses layers that could work on no image.
function Chain:check()
  native.call("st_chain_check", self)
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
---@return striate.Map|striate.Tensor
function Chain:apply(map, flow)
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

---Where a patch was taken, with indices from 1.
---@class striate.PatchSource
---@field image integer
---@field eye "left"|"right"
---@field level integer
---@field row integer of its top left cell
---@field column integer

---@param sources any
---@param count integer
---@return striate.PatchSource[]
local function list_sources(sources, count)
  local list = {}
  for i = 1, count do
    local source = sources[i - 1]
    list[i] = {
      image = tonumber(source.image) + 1,
      eye = source.eye == 0 and "left" or "right",
      level = source.level + 1,
      row = source.row + 1,
      column = source.column + 1,
    }
  end
  return list
end

---Random patches of the chain's map; with a `threshold`, only those that are active.
---@param data striate.Dataset
---@param wanted { count: integer, size: integer, threshold: number?, sources: boolean? }
---@param context striate.FitContext
---@return striate.Tensor activity, striate.Tensor? disparity, striate.PatchSource[]? sources
function Chain:sample(data, wanted, context)
  local sampling = ffi.new("st_sampling", {
    count = wanted.count,
    size = wanted.size,
    seed = context.seed,
    stream = context.stream,
    active_only = wanted.threshold ~= nil,
    threshold = wanted.threshold,
  })
  local sources = wanted.sources and ffi.new("st_patch_source[?]", wanted.count) or nil
  local activity, disparity =
    native.create_several("st_tensor", 2, "st_chain_sample", self, data, sampling, sources)
  return Tensor.wrap(activity),
    disparity and Tensor.wrap(disparity),
    sources and list_sources(sources, wanted.count)
end

return Chain
