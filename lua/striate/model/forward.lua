---Runs layers one by one on a single input, and keeps every stage.
local Map = require "striate.map"
local Tensor = require "striate.tensor"
local assemble = require "striate.model.assemble"
local errors = require "striate.errors"

---@param pipeline striate.Pipeline
---@param left any
---@param right any
---@return striate.Map|striate.Tensor
local function first_input(pipeline, left, right)
  if pipeline.map_layers > 0 then
    local map = Map.from(left, right)
    pipeline:chain(1, pipeline.map_layers):shape(map.shape) -- only the whole can advise on size
    return map
  elseif not Tensor.is(left) or left:dims() ~= 1 or right ~= nil then
    errors.raise("%s takes one vector here; encode takes N x D rows", pipeline.layers[1].label)
  end
  return left:to(pipeline.device)
end

---@param pipeline striate.Pipeline
---@param left any an image, a map, or a vector for a vector layer
---@param right? striate.Tensor
---@return table<string, striate.Map|striate.Tensor> stages by name
return function(pipeline, left, right)
  pipeline:check_fitted(#pipeline.layers)
  local stages, value = {}, first_input(pipeline, left, right)
  for i, item in ipairs(pipeline.layers) do
    if i <= pipeline.map_layers then
      local flow = assemble.flow_after { unpack(pipeline.layers, 1, i) }
      value = pipeline:chain(i, i):apply(value --[[@as striate.Map]], flow)
    else
      value = pipeline:transform((value --[[@as striate.Tensor]]):unsqueeze(1), i, i)[1]
    end
    stages[item.name] = value
  end
  return stages
end
