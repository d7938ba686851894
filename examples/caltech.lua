-- Object recognition with classic HMAX, scored as is usual for Caltech-101.
local argparse = require "argparse"
local st = require "striate"

local parser = argparse("caltech.lua", "Scores classic HMAX on a folder of objects.")
parser:argument("folder", "holds <class>/<image>, as Caltech-101 does")
parser:option("--preset", "the model", "mutch_lowe"):choices { "mutch_lowe", "serre" }
parser:option("--templates", "the size of its dictionary"):convert(tonumber)
parser:option("--train", "training images a class", "15", tonumber)
parser:option("--runs", "each has its own split and dictionary", "3", tonumber)
local options = parser:parse()

---Each class counts alike, however many test images it has.
---@param guesses striate.Label[]
---@param labels striate.Label[]
---@return number
local function mean_class_accuracy(guesses, labels)
  local sizes, classes, total = {}, 0, 0
  for _, label in ipairs(labels) do
    classes = classes + (sizes[label] and 0 or 1)
    sizes[label] = (sizes[label] or 0) + 1
  end
  for i, label in ipairs(labels) do
    total = total + (guesses[i] == label and 1 / sizes[label] or 0)
  end
  return total / classes
end

local data, total = st.dataset.folder(options.folder), 0
for run = 1, options.runs do
  local start = st.clock()
  local training, test = data:split { train = options.train, seed = run }
  local layers = st.presets[options.preset]({ templates = options.templates }).layers
  layers[#layers + 1] = st.Standardize {}
  local model = st.model(layers)

  -- Nothing is learned from the test images: no template, and no mean.
  local classifier = st.RLS({}):fit(model:fit_encode(training, { seed = run }), training.labels)
  local accuracy = mean_class_accuracy(classifier:predict(model:encode(test)), test.labels)
  print(("run %d: %.1f%% in %.0f s"):format(run, 100 * accuracy, st.clock() - start))
  total = total + accuracy
end
print(("mean class accuracy: %.1f%%"):format(100 * total / options.runs))
