---`st.sweep`: fits, runs and scores every combination of some layers.
local Dataset = require "striate.dataset.class"
local Flatten = require "striate.layers.flatten"
local Model = require "striate.model"
local Pipeline = require "striate.model.pipeline"
local Results = require "striate.sweep.results"
local Tensor = require "striate.tensor"
local assemble = require "striate.model.assemble"
local branch = require "striate.layers.branch"
local combinations = require "striate.sweep.combinations"
local disparity = require "striate.layers.disparity"
local encode = require "striate.model.encode"
local errors = require "striate.errors"
local fit = require "striate.model.fit"
local option = require "striate.option"
local progress = require "striate.progress"
local rows = require "striate.sweep.rows"
local runtime = require "striate.runtime"
local splits = require "striate.eval.splits"
local tree = require "striate.sweep.tree"

local sweep = { variants = combinations.variants }

---@class striate.Trial: striate.SweepEntry
---@field number integer its place among the combinations
---@field count? integer its layers, without a Flatten that was added at the end
---@field last? striate.Node

---@param help string
---@return striate.Option
local function data_option(help)
  return option.custom(nil, help, "a dataset or a tensor", function(value)
    return Dataset.is(value) or Tensor.is(value)
  end)
end

local OPTIONS = {
  data = data_option "what is encoded and scored",
  fit = data_option "what the layers learn from; the same data if left out",
  labels = option.custom(nil, "the data's own if left out", "a list", function(value)
    return type(value) == "table" and getmetatable(value) == nil
  end),
  score = option.custom(nil, "of rows and labels; higher is better", "a function", function(value)
    return type(value) == "function"
  end),
  seed = option.seed(),
  check = option.flag(true, "refuse pairs whose disparities lie mostly outside the range"),
}

---@class striate.SweepOptions
---@field [integer] any a layer, or a list of alternatives
---@field data any
---@field fit? any
---@field labels? striate.Label[]
---@field score? fun(rows: striate.Tensor, labels: striate.Label[]): number
---@field seed? integer
---@field check? boolean

---@param data any
---@return boolean
local function is_rows(data)
  return Tensor.is(data) and data:dims() == 2
end

---A task that counts the chains which pass through some nodes.
---@param label string
---@param nodes striate.Node[]
---@return striate.Task
local function task_of(label, nodes)
  local total = 0
  for _, node in ipairs(nodes) do
    total = total + #node.trials
  end
  return { label, unit = "chains", total = total }
end

---@param root striate.Node
---@param trial striate.Trial
---@param options striate.SweepOptions
local function add_trial(root, trial, options)
  local layers = trial.layers
  if #layers == 0 then -- the data as it is
    layers = { is_rows(options.data) and branch.new { {} } or Flatten {} }
  end
  -- Not a model, which would copy the tensors by which the tree knows a shared layer.
  local pipeline = fit.forget(Pipeline.new(assemble.layers(layers), root.pipeline.device))
  pipeline:check_shapes()
  local training = pipeline:input(options.fit)
  if pipeline.map_layers > 0 then
    fit.check_images(pipeline, training --[[@as striate.Dataset]], false)
  end
  trial.count = #pipeline.layers
  trial.last = tree.add(root, trial, pipeline:flattened().layers)
end

---@param node striate.Node
---@param training striate.Training
local function fit_node(node, training)
  local unfitted = node.parent.pipeline:extend(node.parent.depth, { node.layer })
  node.pipeline = fit.remaining(unfitted, training)
end

---Fits a map layer and those below it, and lists the readouts.
---@param node striate.Node
---@param options striate.SweepOptions
---@param readouts striate.Node[]
local function fit_maps(node, options, readouts)
  local data, parent = Dataset.from(options.fit), node.parent
  local may_match = disparity.is_layer(node.layer) or node.layer.branches
  if may_match and not parent.pipeline:flow(parent.depth).range then
    fit.check_images(parent.pipeline:extend(parent.depth, { node.layer }), data, options.check)
  end
  fit_node(node, { input = data, seed = options.seed })
  if node.layer.declaration.output == "vector" then
    readouts[#readouts + 1] = node
    progress.advance(#node.trials)
    return
  end
  for _, child in ipairs(node.children) do
    tree.attempt(child.trials, fit_maps, child, options, readouts)
  end
end

---@param trial striate.Trial
---@param encoded striate.Tensor
---@param options striate.SweepOptions
local function finish_trial(trial, encoded, options)
  local score = options.score(encoded:clone(), options.labels)
  if not option.is_finite(score) then
    errors.raise("score must return a finite number, not %s", errors.describe(score))
  end
  local node, seconds = assert(trial.last), 0
  local eyes = node.pipeline.map_layers > 0 and Dataset.from(options.fit).eyes or nil
  trial.model = Model.restore({ unpack(node.pipeline.layers, 1, trial.count) }, eyes)
  while node.depth > 0 do
    node, seconds = node.parent, seconds + node.seconds
  end
  trial.score, trial.seconds = score, seconds
end

---Scores the trials that end at a node, and takes its rows on through the vector layers below.
---@param node striate.Node
---@param encoded striate.Tensor the data's rows
---@param training? striate.Tensor those to fit on, unless no layer below learns
---@param options striate.SweepOptions
local function follow_rows(node, encoded, training, options)
  for _, trial in ipairs(node.trials) do
    if trial.last == node then
      tree.attempt({ trial }, finish_trial, trial, encoded, options)
      progress.advance()
    end
  end
  for _, child in ipairs(node.children) do
    tree.attempt(child.trials, function()
      fit_node(child, { seed = options.seed, rows = training, reached = node.depth })
      local start = runtime.clock()
      local output = encode.transform(child.pipeline, encoded, child.depth)
      runtime.synchronize(child.pipeline.device)
      child.seconds = runtime.clock() - start
      local onward = rawequal(training, encoded) and output
        or training and encode.transform(child.pipeline, training, child.depth)
      follow_rows(child, output, onward, options)
    end)
  end
end

---@param node striate.Node
---@return boolean
local function learns_below(node)
  for _, child in ipairs(node.children) do
    if child.layer:unfitted_part() or learns_below(child) then
      return true
    end
  end
  return false
end

---@param root striate.Node
---@param group striate.Node[] readouts
---@param options striate.SweepOptions
local function run_group(root, group, options)
  local is_apart, learners = not rawequal(options.fit, options.data), {}
  for _, readout in ipairs(group) do
    learners[#learners + 1] = is_apart and learns_below(readout) and readout or nil
  end
  local training = #learners > 0 and rows.collect(root, learners, Dataset.from(options.fit)) or {}
  local encoded = rows.collect(root, group, Dataset.from(options.data))
  local function follow(readout)
    local own = encode.join_leaves(readout.pipeline, encoded[readout])
    local others = training[readout] and encode.join_leaves(readout.pipeline, training[readout])
    encoded[readout], training[readout] = nil, nil
    follow_rows(readout, own, not is_apart and own or others, options)
  end
  progress.run(task_of("scoring", group), function()
    for _, readout in ipairs(group) do
      if not readout.trials[1].reason then
        tree.attempt(readout.trials, follow, readout)
      end
    end
  end)
end

---@param root striate.Node
---@param options striate.SweepOptions
local function run_on_images(root, options)
  local readouts, data = {}, Dataset.from(options.data)
  progress.run(task_of("sweep: fitting", root.children), function()
    for _, child in ipairs(root.children) do
      tree.attempt(child.trials, fit_maps, child, options, readouts)
    end
  end)
  local count = math.max(data.size, Dataset.from(options.fit).size)
  local groups = progress.run({ "sweep" }, rows.groups, root, readouts, data, count)
  for i, group in ipairs(groups) do
    local label = #groups > 1 and ("sweep, part %d of %d"):format(i, #groups) or "sweep"
    progress.run({ label }, run_group, root, group, options)
  end
end

---@param encoded striate.Tensor
---@param labels striate.Label[]
---@return number
local function mean_accuracy(encoded, labels)
  return splits(encoded, labels).mean
end

---Fits, runs and scores every combination of some layers, and gives them best first. The layers
---come first, each alone or in a list of alternatives: `st.sweep{st.S1{}, {a, b}, data = data}`.
---@param given striate.SweepOptions
---@return striate.SweepResults
function sweep.run(given)
  local places, named = option.split("sweep", given)
  local options = option.read("sweep", OPTIONS, named)
  if #places == 0 or not options.data then
    errors.raise "a sweep takes layers and data, as in st.sweep{st.S1{}, {a, b}, data = data}"
  end
  options.fit = options.fit or options.data
  options.labels = options.labels or Dataset.is(options.data) and options.data.labels or nil
  if not (options.labels or options.score) then
    errors.raise "sweep: the data has no labels; give labels, or a score function that needs none"
  end
  options.score = options.score or mean_accuracy

  local root, trials = tree.node(), combinations.trials(places)
  root.pipeline = Pipeline.new({}, runtime.device())
  for _, trial in ipairs(trials) do
    tree.attempt({ trial }, add_trial, root, trial, options)
  end
  local data = options.data
  if is_rows(data) then
    local encoded = data:to(root.pipeline.device)
    local training = rawequal(options.fit, data) and encoded or options.fit:to(encoded:device())
    local task = task_of("sweep: scoring", root.children)
    progress.run(task, follow_rows, root, encoded, training, options)
  else
    run_on_images(root, options)
  end
  return Results.new(trials, Dataset.is(data) and data.size or data:size(1))
end

return sweep
