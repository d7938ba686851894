---Fits each learning layer on what the layers before it give.
local disparity = require "striate.layers.disparity"
local errors = require "striate.errors"
local range_check = require "striate.model.range_check"

---Refuses pairs that the first disparity layer could not match.
---@param pipeline striate.Pipeline
---@param data striate.Dataset
local function check_range(pipeline, data)
  local size = false
  for _, item in ipairs(pipeline.layers) do
    if item.type == "Pyramid" then
      size = item.size or size
    elseif item.options.range then
      local low, high = disparity.bounds(item.range)
      return range_check(data, size, low, high, item.label)
    end
  end
end

---@param pipeline striate.Pipeline
---@return striate.Pipeline unfitted, integer last_learner
local function forget(pipeline)
  local last_learner = 0
  for i, item in ipairs(pipeline.layers) do
    if item.declaration.fit and not item.is_frozen then
      local fresh = item:with {}
      rawset(fresh, "learned", nil)
      pipeline, last_learner = pipeline:with(i, fresh), i
    end
  end
  return pipeline, last_learner
end

---@param pipeline striate.Pipeline
---@param index integer
---@param input striate.MapInput|striate.Tensor
---@param context striate.FitContext
---@return striate.Pipeline fitted, striate.Tensor? output if fitting gave that too
local function fit_layer(pipeline, index, input, context)
  local item = pipeline.layers[index]
  local learned, output = errors.about(item.label, item.declaration.fit, item, input, context)
  return pipeline:with(index, item:with { learned = learned }), output
end

---@param pipeline striate.Pipeline
---@param index integer
---@param data striate.Dataset
---@param context striate.FitContext
---@return striate.MapInput
local function map_input(pipeline, index, data, context)
  return {
    sample = function(wanted)
      return pipeline:chain(1, index - 1):sample(data, wanted, context)
    end,
  }
end

---Gives a new pipeline, so that a fit that fails changes nothing.
---@param fitted striate.Pipeline
---@param input striate.Dataset|striate.Tensor
---@param options { seed: integer, check: boolean }
---@param encodes boolean whether to give the last layer's rows as well
---@return striate.Pipeline, striate.Tensor?
return function(fitted, input, options, encodes)
  local pipeline, last_learner = forget(fitted)
  local last, map_layers = encodes and #pipeline.layers or last_learner, pipeline.map_layers
  local data = input --[[@as striate.Dataset]]
  if map_layers > 0 then
    pipeline:chain(1, map_layers, true):length(data) -- too small an image shows before the work
    if options.check and data.eyes == 2 then
      check_range(pipeline, data)
    end
  end

  local learners = 0
  local function next_context()
    learners = learners + 1
    return { seed = options.seed, stream = learners, device = pipeline.device }
  end

  for i = 1, map_layers do
    if pipeline.layers[i]:needs_fitting() then
      local context = next_context()
      pipeline = fit_layer(pipeline, i, map_input(pipeline, i, data, context), context)
      pipeline:chain(1, map_layers):check()
    end
  end

  local rows, reached = nil, 0 -- the output of layer `reached`
  local function rows_of(index)
    if index == reached then
      return rows or input --[[@as striate.Tensor]]
    end
    return rows and pipeline:transform(rows, reached + 1, index) or pipeline:encode(input, index)
  end

  for i = map_layers + 1, last do
    if pipeline.layers[i]:needs_fitting() then
      rows, reached = rows_of(i - 1), i - 1
      local output
      pipeline, output = fit_layer(pipeline, i, rows, next_context())
      if output then
        rows, reached = output, i
      end
    end
  end
  return pipeline, encodes and rows_of(last) or nil
end
