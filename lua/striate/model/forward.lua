---Runs layers one by one on a single input, and keeps every stage.
local Map = require "striate.map"
local Tensor = require "striate.tensor"
local create = require "striate.tensor.create"
local encode = require "striate.model.encode"
local errors = require "striate.errors"
local keys = require "striate.keys"
local stream = require "striate.model.stream"

---@param pipeline striate.Pipeline
---@param left any
---@param right any
---@return striate.Map|striate.Tensor
local function first_input(pipeline, left, right)
  if pipeline.map_layers > 0 then
    local map = Map.from(left, right)
    pipeline:check_shapes(map.shape) -- only the whole can advise on size
    return map
  elseif not Tensor.is(left) or left:dims() ~= 1 or right ~= nil then
    errors.raise("%s takes one vector here; encode takes N x D rows", pipeline.layers[1].label)
  end
  return left:to(pipeline.device)
end

---@param pipeline striate.Pipeline
---@param value any the input of layer `first`
---@param first integer
---@param stages table<string, striate.Map|striate.Tensor>
---@param order string[] gains the stages' names
---@return any last
local function add_stages(pipeline, value, first, stages, order)
  for i = first, #pipeline.layers do
    local item = pipeline.layers[i]
    if item.branches then
      local parts = {}
      for k, path in ipairs(pipeline:paths(i)) do
        parts[k] = add_stages(path, value, i, stages, order)
      end
      value = create.cat(parts, 1)
    elseif i <= pipeline.map_layers then
      value = stream.advance(pipeline, value, i, i)
    else
      value = encode.transform(pipeline:head(i), value:unsqueeze(1), i)[1]
    end
    stages[item.name] = value
    table.insert(order, item.name)
  end
  return value
end

---@param pipeline striate.Pipeline
---@param left any an image, a map, or a vector for a vector layer
---@param right? striate.Tensor
---@return table<string, striate.Map|striate.Tensor> stages by name
return function(pipeline, left, right)
  pipeline:check_fitted()
  local stages, order = {}, {}
  add_stages(pipeline, first_input(pipeline, left, right), 1, stages, order)
  keys.remember_order(stages, order)
  return stages
end
