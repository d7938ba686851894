-- The experiment of Eberhardt, Fahle and Zetzsche, "Stereo features in a hierarchical feed-forward
-- model": at each stage, do two eyes tell the classes apart better than one?
local argparse = require "argparse"
local lfs = require "lfs"
local st = require "striate"

local parser = argparse("stereo.lua", "Scores each stage of the stereo model against one eye.")
parser:argument("folder", "your own pairs, with a subfolder for each class"):args "?"
parser:flag("--quick", "50 pairs a class, 3 dictionaries and one weight for the literal reading")
parser:option("--dictionary", "other pairs for the templates (default: a tenth is set aside)")
parser:option("--stages", "which stages to score", "D1,C1,D2,C2")
parser:option("-o --output", "the folder for the figures (default: results, made if need be)")
parser:option("--format", "of the figures", "png"):choices { "png", "svg", "pdf" }
parser:flag("--no-figures", "only print the tables")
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

local OUTPUT = args.output or "results"

local function figure(name)
  return ("%s/stereo-%s.%s"):format(OUTPUT, name, args.format)
end

---@class Task
---@field name string in the names of its figures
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
local function rendered_task(name, title, task, size_cue)
  local function render(count, seed)
    return st.stimuli
      .solids { task = task, count = count, seed = seed, size_cue = size_cue }
      :cache()
  end
  return {
    name = name,
    title = title,
    pairs = render(COUNT, 1),
    dictionary = render(32, 2),
    range = args.range,
  }
end

local function class_sizes(labels)
  local size_of, sizes = {}, {}
  for _, label in ipairs(labels) do
    size_of[label] = (size_of[label] or 0) + 1
  end
  for _, size in pairs(size_of) do
    sizes[#sizes + 1] = size
  end
  return sizes
end

---@return Task
local function folder_task(folder)
  local data = st.dataset.stereo(folder)
  if not data.labels then
    parser:error(("'%s' needs a subfolder of pairs for each class"):format(folder))
  end
  local task = { name = "own", title = folder }
  task.range = args.range or { st.eval.disparity_range(data) }
  if args.dictionary then
    task.dictionary, task.pairs = st.dataset.stereo(args.dictionary), data
  else
    local tenth = math.ceil(math.min(unpack(class_sizes(data.labels))) / 10)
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

---Prints a stage's row of the table, and adds its two bars to the chart.
local function report(chart, name, one_eye, stereo)
  local accuracies = with_spread(one_eye.means) .. " " .. with_spread(stereo.means)
  local gain = stereo.means:mean() - one_eye.means:mean()
  local test = st.eval.ttest(stereo.splits, one_eye.splits)
  local p = test.p < 1e-9 and "<1e-09" or ("%.1g"):format(test.p)
  printf("%-26s %s %+5.1f %7.1f %7s", name, accuracies, gain, test.t, p)

  local function bar(result)
    return { mean = result.means:mean(), std = 100 * st.tensor(result.splits):std() }
  end
  table.insert(chart.bars, { bar(one_eye), bar(stereo) })
  table.insert(chart.labels, (name:gsub(" %(.*", "")))
  table.insert(chart.tests, test)
end

---What the model is shown, and how well each stage does.
local function draw_task(task, chart)
  st.show(task.pairs, figure(task.name .. "-pairs"), { title = task.title })
  if #chart.bars > 0 then
    st.plot.bars(chart.bars, figure(task.name .. "-accuracy"), {
      title = task.title,
      labels = chart.labels,
      series = { "one eye", "stereo" },
      significance = chart.tests,
      reference = 100 / #class_sizes(task.pairs.labels),
      xlabel = "stage",
      ylabel = "per cent correct, ± s.d. over splits",
    })
  end
end

---What each stage makes of one pair, and the dictionary.
local function draw_model(model, left, right)
  local stages = model:forward(left, right)
  st.show(stages, figure "stages")
  st.show(stages.D1, figure "disparity", { title = "D1, left eye", level = { 1, 5, 9 } })
  st.show(model:layer "S2", figure "dictionary", { title = "The templates of S2" })
end

---@param task Task
---@param shows_model? boolean
local function run(task, shows_model)
  local mono = fit_models(task.dictionary:mono(), { range = task.range })
  local stereo = fit_models(task.dictionary, { range = task.range })
  printf("\n%s (%d pairs)", task.title, task.pairs.size)
  printf("%-27s %-13s %-12s %5s %7s %7s", "stage", "one eye", "stereo", "gain", "t", "p")
  local chart = { bars = {}, labels = {}, tests = {} }
  for stage in args.stages:gmatch "[^, ]+" do
    local reason = obstacle(task, stereo[1], stage)
    if reason then
      printf("%-27s left out: %s", stage, reason)
    else
      local count = BEFORE_DICTIONARY[stage] and 1 or DICTIONARIES
      local one_eye = score(mono, count, task.pairs:mono(), stage)
      report(chart, stage, one_eye, score(stereo, count, task.pairs, stage))
      if stage == "C2" then
        local literal, weight = score_literal(task)
        report(chart, ("C2, literal (weight %g)"):format(weight), one_eye, literal)
      end
    end
  end
  if not args.no_figures then
    draw_task(task, chart)
    if shows_model then
      draw_model(stereo[1], task.pairs:get(1))
    end
  end
end

if not args.no_figures then
  if not args.output then
    lfs.mkdir(OUTPUT)
  end
  st.plot.check(figure "stages")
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
  run(folder_task(args.folder), true)
else
  run(rendered_task("shape", "Cube or cylinder", "shape"), true)
  run(rendered_task("distance", "Near or far", "distance"))
  run(rendered_task("size-cue", "Near or far, where far solids look smaller", "distance", true))
end
if not args.no_figures then
  printf("\nThe figures are %s", figure "*")
end
