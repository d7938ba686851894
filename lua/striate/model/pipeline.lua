---A model's layers on a device, cut into the engine's chains and the vector layers after them.
local Chain = require "striate.model.chain"
local Dataset = require "striate.dataset.class"
local Flatten = require "striate.layers.flatten"
local Tensor = require "striate.tensor"
local assemble = require "striate.model.assemble"
local errors = require "striate.errors"
local ffi = require "ffi"
local native = require "striate.native"
local runtime = require "striate.runtime"

---Rows that further layers will shorten are made this many bytes at a time.
local BLOCK_BYTES = 256 * 2 ^ 20

---A pipeline never changes, so it keeps its chains, and they their plans.
---@class striate.Pipeline
---@field layers striate.Layer[]
---@field device striate.Device
---@field map_layers integer how many layers at the start take maps
---@field chains table<string, striate.Chain>
local Pipeline = {}
Pipeline.__index = Pipeline

---@param layers striate.Layer[]
---@param device striate.Device
---@return striate.Pipeline
function Pipeline.new(layers, device)
  local pipeline = { layers = {}, device = device, map_layers = 0, chains = {} }
  for i, item in ipairs(layers) do
    pipeline.layers[i] = item:to(device)
    if item.declaration.input == "map" then
      pipeline.map_layers = i
    end
  end
  return setmetatable(pipeline, Pipeline)
end

---A pipeline with one layer replaced.
---@param index integer
---@param replacement striate.Layer
---@return striate.Pipeline
function Pipeline:with(index, replacement)
  local layers = { unpack(self.layers) }
  layers[index] = replacement
  return Pipeline.new(layers, self.device)
end

---The place of the layer with this name.
---@param name any
---@return integer
function Pipeline:find(name)
  local names = {}
  for i, item in ipairs(self.layers) do
    if item.name == name then
      return i
    end
    names[i] = item.name
  end
  local advice = errors.suggest(tostring(name), names)
  errors.raise("the model has no layer named %s; %s", errors.describe(name), advice)
  return 0
end

---@param last integer
function Pipeline:check_fitted(last)
  for i = 1, last do
    if self.layers[i]:needs_fitting() then
      errors.raise("%s is not fitted; call model:fit(data) first", self.layers[i].label)
    end
  end
end

---The chain of a run of map layers.
---@param first integer
---@param last integer
---@param as_vector? boolean whether to flatten a map at its end
---@return striate.Chain
function Pipeline:chain(first, last, as_vector)
  local flattens = as_vector == true and self.layers[last].declaration.output == "map"
  local key = ("%d %d %s"):format(first, last, flattens)
  if not self.chains[key] then
    local layers = { unpack(self.layers, first, last) }
    if flattens then
      layers[#layers + 1] = assemble.place(Flatten {}, assemble.flow_after(layers))
    end
    self.chains[key] = Chain.new(layers, self.device)
  end
  return self.chains[key]
end

---What the first layer takes: a dataset, or else rows.
---@param data any
---@return striate.Dataset|striate.Tensor
function Pipeline:input(data)
  if self.map_layers > 0 then
    if Tensor.is(data) and data:dims() == 2 then
      errors.raise "expected N x rows x columns, not one image; use image:unsqueeze(1), or forward"
    end
    return Dataset.from(data)
  elseif not Tensor.is(data) or data:dims() ~= 2 then
    local given = Tensor.is(data) and table.concat(data:shape(), " x ") or errors.describe(data)
    errors.raise("%s takes an N x D tensor of rows, not %s", self.layers[1].label, given)
  end
  return data:to(self.device)
end

---Takes rows through a run of vector layers.
---@param rows striate.Tensor
---@param first integer
---@param last integer
---@param seconds? ffi.cdata* by layer
---@return striate.Tensor
function Pipeline:transform(rows, first, last, seconds)
  for i = first, last do
    local item, start = self.layers[i], runtime.clock()
    rows = errors.about(item.label, item.declaration.apply, item, rows)
    if seconds then
      runtime.synchronize(self.device)
      seconds[i] = seconds[i] + runtime.clock() - start
    end
  end
  return rows
end

---@param data striate.Dataset
---@param last integer
---@param seconds? ffi.cdata*
---@return striate.Tensor
function Pipeline:encode_images(data, last, seconds)
  local chain = self:chain(1, math.min(last, self.map_layers), true)
  local block = data.size
  if data.size > 1 then
    local row_bytes = 4 * chain:length(data)
    if last > self.map_layers then
      block = math.min(block, math.max(math.floor(BLOCK_BYTES / row_bytes), runtime.threads()))
    end
    native.make_room(block * row_bytes)
  end

  local result
  for first = 1, data.size, block do
    local count = math.min(block, data.size - first + 1)
    local rows = chain:encode(data, first, count, seconds)
    rows = self:transform(rows, self.map_layers + 1, last, seconds)
    if count == data.size then
      return rows
    end
    result = result or Tensor.empty({ data.size, rows:size(2) }, self.device)
    result:narrow(1, first, count):copy(rows)
  end
  return result
end

---The rows that the layers up to `last` give.
---@param input striate.Dataset|striate.Tensor
---@param last integer
---@param seconds? ffi.cdata*
---@return striate.Tensor
function Pipeline:encode(input, last, seconds)
  self:check_fitted(last)
  if self.map_layers > 0 then
    return self:encode_images(input --[[@as striate.Dataset]], last, seconds)
  end
  return self:transform(input --[[@as striate.Tensor]], 1, last, seconds)
end

---The seconds that reading takes, and then each layer.
---@param input striate.Dataset|striate.Tensor
---@return number[]
function Pipeline:time(input)
  local count = #self.layers
  local seconds = ffi.new("double[?]", count + 2) -- with room for an implied Flatten
  self:encode(input, count, seconds)
  local list = {}
  for i = 0, count + 1 do
    list[i + 1] = seconds[i]
  end
  return list
end

return Pipeline
