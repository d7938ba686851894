---Fits each learning layer on what the layers before it give. Every step makes a new pipeline, so a
---fit that fails changes nothing.
local Map = require "striate.map"
local Pipeline = require "striate.model.pipeline"
local disparity = require "striate.layers.disparity"
local division = require "striate.ranks.division"
local encode = require "striate.model.encode"
local errors = require "striate.errors"
local option = require "striate.option"
local progress = require "striate.progress"
local range_check = require "striate.model.range_check"
local ranks = require "striate.ranks"
local sample = require "striate.model.sample"
local stream = require "striate.model.stream"

local fit = {}

---Refuses pairs that the first disparity layer of any path could not match.
---@param pipeline striate.Pipeline
---@param data striate.Dataset
local function check_range(pipeline, data)
  local size = false
  for i, item in ipairs(pipeline.layers) do
    if item.type == "Pyramid" then
      size = item.size or size
    elseif disparity.is_layer(item) then
      local low, high = disparity.bounds(item.range)
      return range_check(data, size, low, high, item.label)
    end
    for _, path in ipairs(pipeline:paths(i)) do
      check_range(path, data)
    end
  end
end

---Refuses unsuitable images before the work starts.
---@param pipeline striate.Pipeline
---@param data striate.Dataset
---@param checks_range boolean
function fit.check_images(pipeline, data, checks_range)
  stream.on_item(data, 1, pipeline.check_shapes, pipeline, Map.from(data:get(1)).shape)
  if checks_range and data.eyes == 2 then
    check_range(pipeline, data)
  end
end

---@param head striate.Pipeline
---@param data striate.Dataset
---@param context striate.FitContext
---@return striate.MapInput
local function map_input(head, data, context)
  return {
    flow = head:flow(#head.layers),
    sample = function(wanted)
      return sample(head, data, wanted, context)
    end,
    maps = function()
      return stream.maps(head, data)
    end,
  }
end

---What a fit has to hand: the input, and the rows of layer `reached` once there are any.
---@class striate.Training
---@field input any a dataset, or rows
---@field seed integer
---@field rows? striate.Tensor
---@field reached? integer

---The rows of the first `count` layers, from the last that are known.
---@param pipeline striate.Pipeline
---@param count integer
---@param training striate.Training
---@return striate.Tensor
local function rows_after(pipeline, count, training)
  local head = pipeline:head(count)
  training.rows = training.rows and encode.transform(head, training.rows, training.reached + 1)
    or encode.rows(head, training.input)
  training.reached = count
  return training.rows
end

---@param pipeline striate.Pipeline
---@param index integer
---@param training striate.Training
---@return striate.Layer
local function fit_layer(pipeline, index, training)
  local item = pipeline.layers[index]
  local context = { seed = training.seed, stream = item.stream, device = pipeline.device }
  local input = index <= pipeline.map_layers
      and map_input(pipeline:head(index - 1), training.input, context)
    or rows_after(pipeline, index - 1, training)
  local task = { "fitting " .. item.name }
  local learned, output = ranks.on_first("model:fit", function()
    return progress.run(task, errors.about, item.label, item.declaration.fit, item, input, context)
  end)
  if output then
    training.rows, training.reached = output, index
  end
  return item:with { learned = learned }
end

---@param pipeline striate.Pipeline
---@param index integer
---@param training striate.Training
---@return striate.Layer
local function fit_branches(pipeline, index, training)
  if index > pipeline.map_layers then
    rows_after(pipeline, index - 1, training) -- once for all the chains
  end
  local branches = {}
  for k, path in ipairs(pipeline:paths(index)) do
    branches[k] = { unpack(fit.remaining(path, option.copy(training)).layers, index) }
  end
  return pipeline.layers[index]:with { branches = branches }
end

---Fits the layers that are not fitted yet.
---@param pipeline striate.Pipeline
---@param training striate.Training
---@return striate.Pipeline
function fit.remaining(pipeline, training)
  for i, item in ipairs(pipeline.layers) do
    if item:unfitted_part() then
      pipeline =
        pipeline:with(i, (item.branches and fit_branches or fit_layer)(pipeline, i, training))
      pipeline:check_shapes()
    end
  end
  return pipeline
end

---The pipeline with all that is not frozen forgotten.
---@param pipeline striate.Pipeline
---@return striate.Pipeline
function fit.forget(pipeline)
  local layers = {}
  for i, item in ipairs(pipeline.layers) do
    layers[i] = item:forgotten()
  end
  return Pipeline.new(layers, pipeline.device)
end

---@param given striate.Pipeline
---@param input any a dataset, or rows
---@param options { seed: integer, check: boolean }
---@param encodes boolean whether to give the last layer's rows as well
---@return striate.Pipeline, striate.Tensor?
function fit.afresh(given, input, options, encodes)
  local pipeline = fit.forget(given)
  if pipeline.map_layers > 0 then
    division.agree { "model:fit", data = input }
    fit.check_images(pipeline, input, options.check)
  end
  local training = { input = input, seed = options.seed }
  pipeline = fit.remaining(pipeline, training)
  return pipeline, encodes and rows_after(pipeline, #pipeline.layers, training) or nil
end

return fit
