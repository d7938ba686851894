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
  surface = option.choice({ "shaded", "dots", "anticorrelated" }, "plain, or random dots"),
  dot_size = option.count(2, "a dot's side, in pixels"),
}

local SURFACES =
  { shaded = C.ST_SHADED, dots = C.ST_DOTS, anticorrelated = C.ST_ANTICORRELATED_DOTS }

---@class striate.SolidsOptions
---@field task? "shape"|"distance"
---@field count? integer
---@field seed? integer
---@field size_cue? boolean
---@field surface? "shaded"|"dots"|"anticorrelated"
---@field dot_size? integer

---@param options? striate.SolidsOptions
---@return striate.Dataset pairs, ffi.cdata* recipe
local function plan_solids(options)
  local chosen = option.read("stimuli.solids", SOLIDS_OPTIONS, options)
  local task = TASKS[chosen.task]
  local recipe = ffi.new("st_solids", {
    task = task.code,
    seed = chosen.seed,
    size_cue = chosen.size_cue,
    surface = SURFACES[chosen.surface],
    dot_size = chosen.dot_size,
  })
  return in_turn("st_solids_pairs", recipe, task.classes, chosen.count), recipe
end

---Rendered pairs of one solid in a random pose. `data:truth(i)` is the left eye's disparity.
---@param options? striate.SolidsOptions
---@return striate.Dataset
function stimuli.solids(options)
  local data, recipe = plan_solids(options)
  data.truths = Dataset.wrap(native.create("st_dataset", "st_solids_truths", recipe, data.size))
  return data
end

---@param vector ffi.cdata* `double[3]`, in a struct that the caller keeps alive
---@return number[]
local function as_list(vector)
  return { vector[0], vector[1], vector[2] }
end

---@class striate.Solid
---@field name string as in the dataset
---@field shape "cube"|"cylinder" spanning -1 to 1 each way; a cylinder stands along its own y
---@field half_size number
---@field axes number[][] where its own x, y and z point
---@field centre number[]

---What `solids` shows with the same options, for another renderer or for an analysis by pose.
---@param options? striate.SolidsOptions
---@return striate.Solid[] solids, table<string, any> stage the cameras and the light
function stimuli.solid_scenes(options)
  local data, recipe = plan_solids(options)
  local solids = {}
  for i, name in ipairs(data.names) do
    local solid = C.st_solids_draw(recipe, i - 1)
    solids[i] = {
      name = name,
      shape = solid.is_cylinder and "cylinder" or "cube",
      half_size = solid.half_size,
      axes = { as_list(solid.axes[0]), as_list(solid.axes[1]), as_list(solid.axes[2]) },
      centre = as_list(solid.centre),
    }
  end
  local setting = C.st_solids_stage()
  local stage = { light = as_list(setting.light) }
  for field in ("side focal_length eye_offset fixation background ambient diffuse"):gmatch "%S+" do
    stage[field] = setting[field]
  end
  return solids, stage
end

local LEAVES_CLASSES = { "discs", "blocks", "upright", "lying" }

local LEAVES_OPTIONS = {
  count = count_option(50, "images a class"),
  seed = option.seed(),
  size = option.count(128, "the images' side, in pixels"),
}

---Dead-leaves scenes, in which most shapes are discs, blocks, upright sticks or lying sticks.
---@param options? { count: integer?, seed: integer?, size: integer? }
---@return striate.Dataset
function stimuli.leaves(options)
  local chosen = option.read("stimuli.leaves", LEAVES_OPTIONS, options)
  local recipe = ffi.new("st_leaves", chosen.seed, chosen.size)
  return in_turn("st_leaves_images", recipe, LEAVES_CLASSES, chosen.count)
end

return stimuli
