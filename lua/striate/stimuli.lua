---Datasets that the engine draws itself, so that experiments need no download.
local Dataset = require "striate.dataset.class"
local ffi = require "ffi"
local native = require "striate.native"
local option = require "striate.option"

local C = native.C

local stimuli = {}

---A dataset whose items go through the classes in turn, so that a larger count only adds items.
---@param source string the engine's constructor
---@param recipe any its first argument
---@param classes string[]
---@param count integer items a class
---@return striate.Dataset
local function in_turn(source, recipe, classes, count)
  local names, labels = {}, {}
  for number = 1, count do
    for _, class in ipairs(classes) do
      names[#names + 1], labels[#labels + 1] = class .. "/" .. number, class
    end
  end
  return Dataset.wrap(native.create("st_dataset", source, recipe, #names), names, labels)
end

local MOST_A_CLASS = 1000000 -- their names and labels alone take hundreds of megabytes

---@param default integer
---@param help string
---@return striate.Option
local function count_option(default, help)
  return option.custom(default, help, "a whole number from 1 to " .. MOST_A_CLASS, function(value)
    return option.is_count(value) and value <= MOST_A_CLASS
  end)
end

local TASKS = {
  shape = { code = C.ST_TASK_SHAPE, classes = { "cube", "cylinder" } },
  distance = { code = C.ST_TASK_DISTANCE, classes = { "near", "far" } },
}

local SOLIDS_OPTIONS = {
  task = option.choice({ "shape", "distance" }, "cubes and cylinders, or near and far cylinders"),
  count = count_option(150, "pairs a class"),
  seed = option.seed(),
  size_cue = option.flag(false, "far solids look smaller, instead of being scaled with distance"),
}

---Rendered pairs of one shaded solid in a random pose. `data:truth(i)` is the left eye's disparity.
---@param options? { task: "shape"|"distance"?, count: integer?, seed: integer?, size_cue: boolean? }
---@return striate.Dataset
function stimuli.solids(options)
  local chosen = option.read("stimuli.solids", SOLIDS_OPTIONS, options)
  local task = TASKS[chosen.task]
  local recipe = ffi.new("st_solids", task.code, chosen.seed, chosen.size_cue)
  local data = in_turn("st_solids_pairs", recipe, task.classes, chosen.count)
  data.truths = Dataset.wrap(native.create("st_dataset", "st_solids_truths", recipe, data.size))
  return data
end

return stimuli
