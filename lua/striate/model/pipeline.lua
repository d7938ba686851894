---Layers in a row on a device, cut into the engine's chains wherever Lua has to step in.
---
---Map layers come first. A Branch is followed by making a longer pipeline for each of its chains.
local Chain = require "striate.model.chain"
local Dataset = require "striate.dataset.class"
local Flatten = require "striate.layers.flatten"
local Tensor = require "striate.tensor"
local assemble = require "striate.model.assemble"
local errors = require "striate.errors"
local ffi = require "ffi"
local native = require "striate.native"

---A pipeline never changes, so it keeps what is made from it: its chains, and they their plans.
---@class striate.Pipeline
---@field layers striate.Layer[]
---@field device striate.Device
---@field map_layers integer how many layers at the start take maps
---@field kept table<string, any>
local Pipeline = {}
Pipeline.__index = Pipeline

---@param layers striate.Layer[]
---@param device striate.Device
---@return striate.Pipeline
function Pipeline.new(layers, device)
  local pipeline = { layers = {}, device = device, map_layers = 0, kept = {} }
  for i, item in ipairs(layers) do
    pipeline.layers[i] = item:to(device)
    if item.declaration.input == "map" then
      pipeline.map_layers = i
    end
  end
  return setmetatable(pipeline, Pipeline)
end

---@generic T
---@param key string
---@param make fun(): T
---@return T
function Pipeline:keep(key, make)
  self.kept[key] = self.kept[key] or make()
  return self.kept[key]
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

---The first `count` layers, and then any others.
---@param count integer
---@param others? striate.Layer[]
---@return striate.Pipeline
function Pipeline:extend(count, others)
  local layers = { unpack(self.layers, 1, count) }
  for _, item in ipairs(others or {}) do
    layers[#layers + 1] = item
  end
  return Pipeline.new(layers, self.device)
end

---@param count integer
---@return striate.Pipeline head the first `count` layers
function Pipeline:head(count)
  return count == #self.layers and self
    or self:keep("head " .. count, function()
      return self:extend(count)
    end)
end

---The pipeline with a Flatten at its end, if that is a map.
---@return striate.Pipeline
function Pipeline:flattened()
  local count = #self.layers
  return self.layers[count].declaration.output == "vector" and self
    or self:keep("flat", function()
      return self:extend(count, { assemble.place(Flatten {}, self:flow(count)) })
    end)
end

---For each chain of a Branch, the layers before the Branch and then that chain.
---@param index integer
---@return striate.Pipeline[] paths empty for any other layer
function Pipeline:paths(index)
  return self:keep("paths " .. index, function()
    local paths = {}
    for k, chain in ipairs(self.layers[index].branches or {}) do
      paths[k] = self:extend(index - 1, chain)
    end
    return paths
  end)
end

---What the first `count` layers hand down.
---@param count integer
---@return striate.Flow
function Pipeline:flow(count)
  return self:keep("flow " .. count, function()
    return assemble.flow_after { unpack(self.layers, 1, count) }
  end)
end

---Calls `visit` for each layer from `first` on, and for those in their branches.
---@param visit fun(path: striate.Pipeline, index: integer)
---@param first? integer
function Pipeline:each_layer(visit, first)
  for i = first or 1, #self.layers do
    visit(self, i)
    for _, path in ipairs(self:paths(i)) do
      path:each_layer(visit, i)
    end
  end
end

---The layers that lead to the one with this name, which is the last.
---@param name any
---@return striate.Pipeline
function Pipeline:up_to(name)
  local names, found = {}, nil
  self:each_layer(function(path, index)
    names[#names + 1] = path.layers[index].name
    found = names[#names] == name and path:head(index) or found
  end)
  if not found then
    local advice = errors.suggest(tostring(name), names)
    errors.raise("the model has no layer named %s; %s", errors.describe(name), advice)
  end
  return found --[[@as striate.Pipeline]]
end

---The last of the engine's layers that follow each other from `first` on; or else `first - 1`.
---@param first integer
---@param limit? integer
---@return integer
function Pipeline:end_of_chain(first, limit)
  local last = first - 1
  while last < (limit or self.map_layers) and self.layers[last + 1].declaration.build do
    last = last + 1
  end
  return last
end

---The chain of a run of the engine's layers.
---@param first integer
---@param last integer
---@return striate.Chain
function Pipeline:chain(first, last)
  return self:keep(("chain %d %d"):format(first, last), function()
    return Chain.new({ unpack(self.layers, first, last) }, self.device)
  end)
end

---Adds the runs of the engine's layers that lead from a Branch to its vectors.
---@param pipeline striate.Pipeline
---@param index integer of the Branch
---@param runs striate.Layer[][]
---@return boolean whether that is all that the Branch does to maps
local function add_branches(pipeline, index, runs)
  for _, path in ipairs(pipeline:paths(index)) do
    if path:end_of_chain(index) == path.map_layers then
      runs[#runs + 1] = { unpack(path.layers, index, path.map_layers) }
    elseif not (path.layers[index].branches and add_branches(path, index, runs)) then
      return false
    end
  end
  return true
end

---All the map layers as one chain, which has branches if they end in a Branch.
---@return striate.Chain? chain nil if Lua has to step in
function Pipeline:whole_chain()
  local last, runs = self:end_of_chain(1), {}
  if last == self.map_layers then
    return self:chain(1, last)
  elseif self.layers[last + 1].branches and add_branches(self, last + 1, runs) then
    return self:keep("branched chain", function()
      return Chain.new({ unpack(self.layers, 1, last) }, self.device, runs)
    end)
  end
end

function Pipeline:check_fitted()
  for _, item in ipairs(self.layers) do
    local unfitted = item:unfitted_part()
    if unfitted then
      errors.raise("%s is not fitted; call model:fit(data) first", unfitted.label)
    end
  end
end

---Refuses layers that could not work on an input, as far as that is known without running them.
---@param input? any an `st_shape`; any pair if left out
function Pipeline:check_shapes(input)
  if not input then
    input = ffi.new "st_shape"
    native.call("st_shape_of_any_pair", input)
  end
  local shape, first = input, 1
  while first <= self.map_layers do
    local last = self:end_of_chain(first)
    if last >= first then
      shape, first = self:chain(first, last):shape(shape), last + 1
    elseif self.layers[first].declaration.keeps_levels then
      shape = ffi.new("st_shape", shape) --[[@as any]]
      first = first + 1
      shape.features, shape.is_signed, shape.has_disparity = 0, false, false
    else
      for _, path in ipairs(self:paths(first)) do
        path:check_shapes(input)
      end
      return
    end
  end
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

return Pipeline
