---Runs a layer that is in no model, on the device of its input.
local Chain = require "striate.model.chain"
local Flatten = require "striate.layers.flatten"
local Map = require "striate.map"
local Pipeline = require "striate.model.pipeline"
local Tensor = require "striate.tensor"
local assemble = require "striate.model.assemble"
local encode = require "striate.model.encode"
local errors = require "striate.errors"
local forward = require "striate.model.forward"
local option = require "striate.option"

---@param item striate.Layer
---@param map striate.Map
---@return striate.Map|striate.Tensor
local function apply_to_map(item, map)
  local flow, device = option.copy(map.flow), map.values.activity:device()
  local placed = assemble.place(item, flow)
  if item.declaration.forward then
    return errors.about(item.label, item.declaration.forward, item:to(device), map)
  end
  -- The layer itself has its engine's layer ready, which may have been costly to make.
  local inherits = tostring(placed) ~= tostring(item)
  return Chain.new({ inherits and placed or item }, device):apply(map, flow)
end

---@param item striate.Layer
---@param input any
---@param right? striate.Tensor
---@return striate.Tensor
local function apply_branches(item, input, right)
  local values = Map.is(input) and input.values.activity
    or Tensor.check(input, item.label .. "'s input")
  local layers = assemble.layers({ item }, Map.is(input) and option.copy(input.flow) or nil)
  local pipeline = Pipeline.new(layers, values:device())
  if pipeline.map_layers == 0 and Tensor.is(input) and input:dims() == 2 then
    return encode.rows(pipeline, input)
  end
  return forward(pipeline, input, right)[item.name] --[[@as striate.Tensor]]
end

---@param item striate.Layer
---@param input any an image or a map; for a vector layer, also a vector or N x D rows
---@param right? striate.Tensor the image's partner
---@return striate.Map|striate.Tensor
return function(item, input, right)
  if item:unfitted_part() then
    errors.raise("%s is not fitted; fit a model with it, and take model:layer(name)", item.label)
  elseif item.branches then
    return apply_branches(item, input, right)
  elseif item.declaration.input == "map" then
    return apply_to_map(item, errors.about(item.label, Map.from, input, right))
  end
  local given = Map.is(input) and apply_to_map(Flatten {}, input) or input
  if not Tensor.is(given) or given:dims() < 1 or given:dims() > 2 or right ~= nil then
    errors.raise("%s takes one vector, N x D rows or a map", item.label)
  end
  local is_single = given:dims() == 1
  local rows = is_single and given:unsqueeze(1) or given
  rows = errors.about(item.label, item.declaration.apply, item:to(rows:device()), rows)
  return is_single and rows[1] or rows
end
