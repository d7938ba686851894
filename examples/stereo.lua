-- The experiment of Eberhardt, Fahle and Zetzsche, "Stereo features in a hierarchical feed-forward
-- model": at each stage, do two eyes tell the classes apart better than one?
local argparse = require "argparse"
local st = require "striate"

local parser = argparse("stereo.lua", "Scores each stage of the stereo model against one eye.")
parser:argument("folder", "your own pairs, with a subfolder for each class"):args "?"
parser:flag("--quick", "50 pairs a class, 3 dictionaries and one weight for the literal reading")
parser:option("--dictionary", "other pairs for the templates (default: a tenth is set aside)")
parser:option("--stages", "which stages to score", "D1,C1,D2,C2")
for _, number in ipairs {
  { "--count", "rendered pairs a class (default: 150)" },
  { "--dictionaries", "how many independent dictionaries (default: 12)" },
  { "--train", "training pairs a class", "5" },
  { "--range", "the largest disparity in base pixels (default: 10, or measured on a folder)" },
  { "--memory", "leave out a stage whose vectors would take more gigabytes than this", "4" },
} do
  parser:option(unpack(number)):convert(tonumber)
end
local args = parser:parse()

local COUNT = args.count or (args.quick and 50 or 150)
local DICTIONARIES = args.dictionaries or (args.quick and 3 or 12)
local WEIGHTS = args.quick and { 0.01 } or { 0.001, 0.003, 0.01, 0.03, 0.1, 0.3, 1 }
local SPLITS = { train = args.train, repeats = 500, pca = 128, pca_on = "all", seed = 1 }
local BEFORE_DICTIONARY = { D1 = true, C1 = true }
if DICTIONARIES < 1 then
  parser:error "--dictionaries must be 1 or more"
end

---@class Task
---@field title string
---@field pairs striate.Dataset
---@field dictionary striate.Dataset other pairs, from which the templates are taken
---@field range? number|number[]
---@field mixed? boolean whether the images differ in size

local function printf(format, ...)
  print(format:format(...))
  io.stdout:flush()
end

---@return Task
local function rendered_task(title, task, size_cue)
  local function render(count, seed)
    return st.stimuli
      .solids { task = task, count = count, seed = seed, size_cue = size_cue }
      :cache()
  end
  return { title = title, pairs = render(COUNT, 1), dictionary = render(32, 2), range = args.range }
end

local function smallest_class(labels)
  local sizes, smallest = {}, #labels
  for _, label in ipairs(labels) do
    sizes[label] = (sizes[label] or 0) + 1
  end
  for _, size in pairs(sizes) do
    smallest = math.min(smallest, size)
  end
  return smallest
end

---@return Task
local function folder_task(folder)
  local data = st.dataset.stereo(folder)
  if not data.labels then
    parser:error(("'%s' needs a subfolder of pairs for each class"):format(folder))
  end
  local task = { title = folder, range = args.range or { st.eval.disparity_range(data) } }
  if args.dictionary then
    task.dictionary, task.pairs = st.dataset.stereo(args.dictionary), data
  else
    local tenth = math.ceil(smallest_class(data.labels) / 10)
    task.dictionary, task.pairs = data:split { train = tenth, seed = 1 }
  end
  local size = table.concat(data:get(1):shape(), " ")
  for i = 2, data.size do
    task.mixed = task.mixed or table.concat(data:get(i):shape(), " ") ~= size
  end
  return task
end

---One model for each dictionary, fitted on both eyes or on the left.
local function fit_models(data, options)
  local models = {}
  for seed = 1, DICTIONARIES do
    models[seed] = st.presets.stereo(options):fit(data, { seed = seed, check = seed == 1 })
  end
  return models
end

---Each of the first `count` models' accuracy at a stage, in per cent, and the first one's splits.
local function score(models, count, data, stage)
  local means, splits = {}, nil
  for i = 1, math.min(count, #models) do
    local result = st.eval.splits(models[i]:encode(data, { stage = stage }), data.labels, SPLITS)
    means[i], splits = 100 * result.mean, splits or result.accuracies
  end
  return { means = st.tensor(means), splits = splits }
end

---The literal reading, with the weight of disparity that does best on the first dictionaries.
local function score_literal(task)
  local best = { accuracy = -1 }
  for _, weight in ipairs(WEIGHTS) do
    local options = { paper = true, weight = weight, range = task.range }
    local models = fit_models(task.dictionary, options)
    local accuracy = #WEIGHTS > 1 and score(models, 3, task.pairs, "C2").means:mean() or 0
    if accuracy > best.accuracy then
      best = { accuracy = accuracy, weight = weight, models = models }
    end
  end
  return score(best.models, DICTIONARIES, task.pairs, "C2"), best.weight
end

---Why a stage cannot be scored, if there is a reason.
local function obstacle(task, model, stage)
  local length = model:encode(task.pairs:select { 1 }, { stage = stage }):count()
  local gigabytes = 4 * length * task.pairs.size / 1e9
  if task.mixed and stage ~= "C2" then
    return "the images differ in size"
  elseif gigabytes > args.memory then
    return ("its vectors would take %.1f GB; see --memory"):format(gigabytes)
  end
end

local function with_spread(means)
  local spread = means:count() > 1 and (" +- %.1f"):format(means:std()) or ""
  return ("%5.1f%-8s"):format(means:mean(), spread)
end

local function print_row(name, one_eye, stereo)
  local accuracies = with_spread(one_eye.means) .. " " .. with_spread(stereo.means)
  local gain = stereo.means:mean() - one_eye.means:mean()
  local test = st.eval.ttest(stereo.splits, one_eye.splits)
  local p = test.p < 1e-9 and "<1e-09" or ("%.1g"):format(test.p)
  printf("%-26s %s %+5.1f %7.1f %7s", name, accuracies, gain, test.t, p)
end

---@param task Task
local function run(task)
  local mono = fit_models(task.dictionary:mono(), { range = task.range })
  local stereo = fit_models(task.dictionary, { range = task.range })
  printf("\n%s (%d pairs)", task.title, task.pairs.size)
  printf("%-27s %-13s %-12s %5s %7s %7s", "stage", "one eye", "stereo", "gain", "t", "p")
  for stage in args.stages:gmatch "[^, ]+" do
    local reason = obstacle(task, stereo[1], stage)
    if reason then
      printf("%-27s left out: %s", stage, reason)
    else
      local count = BEFORE_DICTIONARY[stage] and 1 or DICTIONARIES
      local one_eye = score(mono, count, task.pairs:mono(), stage)
      print_row(stage, one_eye, score(stereo, count, task.pairs, stage))
      if stage == "C2" then
        local literal, weight = score_literal(task)
        print_row(("C2, literal (weight %g)"):format(weight), one_eye, literal)
      end
    end
  end
end

printf(
  "Per cent correct over %d splits, from %d training pairs a class.",
  SPLITS.repeats,
  args.train
)
printf("D2 and C2 give the mean +- the standard deviation over %d dictionaries.", DICTIONARIES)
printf "t and p are the paper's test, on the first dictionary; overlapping splits flatter it."
printf "The literal row follows each of the paper's rules to the letter."
if args.folder then
  run(folder_task(args.folder))
else
  run(rendered_task("Cube or cylinder", "shape"))
  run(rendered_task("Near or far", "distance"))
  run(rendered_task("Near or far, where far solids look smaller", "distance", true))
end
