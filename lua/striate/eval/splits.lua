---How well RLS tells classes apart, over random splits into training and test rows.
local Tensor = require "striate.tensor"
local errors = require "striate.errors"
local ffi = require "ffi"
local labelling = require "striate.labels"
local moments = require "striate.eval.moments"
local native = require "striate.native"
local option = require "striate.option"
local progress = require "striate.progress"

local OPTIONS = {
  train = option.count(5, "training rows a class; the others are tested"),
  repeats = option.custom(500, "how many splits", "a whole number from 1 to 1e7", function(value)
    return option.is_count(value) and value <= 1e7
  end),
  pca = option.count(nil, "dimensions that PCA keeps; no PCA if left out"),
  pca_on = option.choice({ "train", "all" }, "fit PCA to each split's training rows, or to all"),
  seed = option.seed(),
}

---@class striate.SplitScore
---@field mean number accuracy, from 0 to 1
---@field std number over splits
---@field accuracies number[] of each split: the mean over classes of the share that was right
---@field classes striate.Label[] in the order of the confusion's rows and columns
---@field confusion striate.Tensor the share of each class (a row) that was taken for each class
---@field training fun(split: integer): integer[] the rows that one split was trained on

---@param classes striate.Classes
---@param train integer
local function check_sizes(classes, train)
  local smallest = 1
  for place, size in ipairs(classes.sizes) do
    smallest = size < classes.sizes[smallest] and place or smallest
  end
  local name, size = errors.describe(classes.names[smallest]), classes.sizes[smallest]
  if size == 1 then
    errors.raise("class %s has only 1 row, but needs one to train on and one to test", name)
  elseif size and size <= train then
    local format = "class %s has %d rows, so train = %d leaves none to test; use train <= %d"
    errors.raise(format, name, size, train, size - 1)
  end
end

---@param rows striate.Tensor
---@param labels striate.Label[]
---@param options table<string, any>
---@return striate.SplitScore
local function score(rows, labels, options)
  local train, repeats = options.train, options.repeats
  local classes, numbered = labelling.of_rows(rows, labels)
  check_sizes(classes, train)
  local splits =
    ffi.new("st_splits", train, repeats, options.pca or 0, options.pca_on == "all", options.seed)

  local found, accuracies = ffi.new("double[?]", repeats), {}
  local confusion =
    progress.run({ "splits" }, Tensor.result, "st_splits_score", rows, numbered, splits, found)
  for split = 1, repeats do
    accuracies[split] = found[split - 1]
  end

  local function training(split)
    if not option.is_count(split) or split > repeats then
      errors.raise("the split must be from 1 to %d, not %s", repeats, errors.describe(split))
    end
    local count, list = train * #classes.sizes, {}
    local drawn = ffi.new("int32_t[?]", count)
    native.call("st_splits_draw", splits, numbered, split - 1, drawn)
    for i = 1, count do
      list[i] = drawn[i - 1] + 1
    end
    return list
  end

  local mean, variance = moments(accuracies)
  return {
    mean = mean,
    std = math.sqrt(variance),
    accuracies = accuracies,
    classes = classes.names,
    confusion = confusion,
    training = training,
  }
end

---The splits follow from the labels, `train` and `seed` alone, so two encodings meet the same ones.
---@param rows striate.Tensor N x D
---@param labels striate.Label[] one label for each row
---@param options? { train: integer?, repeats: integer?, pca: integer?, pca_on: "train"|"all"?, seed: integer? }
---@return striate.SplitScore
return function(rows, labels, options)
  return errors.about("splits", score, rows, labels, option.read("splits", OPTIONS, options))
end
