---Takes images through a pipeline one at a time, as layers in Lua need them.
local Map = require "striate.map"
local errors = require "striate.errors"
local runtime = require "striate.runtime"

local stream = {}

local ITEMS_A_THREAD = 2 -- that are decoded together

---Adds the time since `start` to a layer's account.
---@param pipeline striate.Pipeline
---@param seconds? ffi.cdata* doubles, by layer; the first is for reading
---@param index integer
---@param start number
function stream.charge(pipeline, seconds, index, start)
  if seconds then
    runtime.synchronize(pipeline.device)
    seconds[index] = seconds[index] + runtime.clock() - start
  end
end

---Takes a map through a run of map layers that has no Branch.
---@param pipeline striate.Pipeline
---@param map striate.Map
---@param first integer
---@param last integer
---@param seconds? ffi.cdata*
---@return any output a map, or a vector
function stream.advance(pipeline, map, first, last, seconds)
  local value = map ---@type any
  while first <= last do
    local stop = pipeline:end_of_chain(first, last)
    if stop >= first then
      local account = seconds and seconds + first
      value = pipeline:chain(first, stop):apply(value, pipeline:flow(stop), account)
      first = stop + 1
    else
      local item, start = pipeline.layers[first], runtime.clock()
      value = errors.about(item.label, item.declaration.forward, item, value:to(pipeline.device))
      stream.charge(pipeline, seconds, first, start)
      first = first + 1
    end
  end
  return value
end

---Iterates over the number and the image or pair of each item, as a map.
---@param data striate.Dataset
---@param device striate.Device
---@param first? integer 1 if left out
---@param count? integer all if left out
---@return fun(): integer?, striate.Map
function stream.images(data, device, first, count)
  first = first or 1
  local last = count and first + count - 1 or data.size
  local block_size, index = ITEMS_A_THREAD * runtime.threads(), first - 1
  local block ---@type striate.Dataset
  return function()
    index = index + 1
    if index > last then
      return nil ---@diagnostic disable-line: missing-return-value
    elseif (index - first) % block_size == 0 then
      local indices = {}
      for i = index, math.min(index + block_size - 1, last) do
        indices[#indices + 1] = i
      end
      block = data:select(indices):cache(device)
    end
    return index, Map.from(block:get((index - first) % block_size + 1))
  end
end

---Calls `work`, and adds the item's name to any error.
---@param data striate.Dataset
---@param index integer
---@param work function
---@param ... any
---@return any
function stream.on_item(data, index, work, ...)
  local succeeded, result = pcall(work, ...)
  if succeeded then
    return result
  elseif type(result) == "string" and not result:find "interrupted$" then
    result = ("%s (at item '%s')"):format(result, data.names[index])
  end
  error(result, 0)
end

---Iterates over the number of each item and the map that the whole pipeline gives for it.
---@param pipeline striate.Pipeline
---@param data striate.Dataset
---@return fun(): integer?, striate.Map
function stream.maps(pipeline, data)
  local next_image = stream.images(data, pipeline.device)
  return function()
    local index, image = next_image()
    local last = #pipeline.layers
    return index, index and stream.on_item(data, index, stream.advance, pipeline, image, 1, last)
  end
end

return stream
