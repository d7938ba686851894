---The dataset class: numbered images or pairs, which are made only when they are read.
local Tensor = require "striate.tensor"
local create = require "striate.tensor.create"
local errors = require "striate.errors"
local ffi = require "ffi"
local labelling = require "striate.labels"
local native = require "striate.native"
local option = require "striate.option"
local progress = require "striate.progress"
local runtime = require "striate.runtime"

local C = native.C

---@class striate.Dataset
---@field handle ffi.cdata*
---@field size integer
---@field eyes integer 2 for pairs
---@field names string[]
---@field labels striate.Label[]?
---@field skipped striate.Skipped[] what its reader left out, given `on_error = "skip"`
---@field paths string[]? its files, by item and eye, if it came straight from a reader of files
---@field truths striate.Dataset? the true disparity of each item, and where that is known
local Dataset = { __name = "dataset" }
Dataset.__index = Dataset

---@param value any
---@return boolean
function Dataset.is(value)
  return getmetatable(value) == Dataset
end

---@param value any what a method was called on
local function check_self(value)
  if not Dataset.is(value) then
    errors.raise "a dataset's methods are called with a colon, as in data:get(1)"
  end
end

---@param handle ffi.cdata* an `st_dataset` that the collector already owns
---@param names? string[] the items' numbers if left out
---@param labels? striate.Label[]|striate.Tensor
---@return striate.Dataset
function Dataset.wrap(handle, names, labels)
  local size = tonumber(C.st_dataset_size(handle)) --[[@as integer]]
  if labels ~= nil then
    labelling.classes(labels, size)
    labels = Tensor.is(labels) and Tensor.totable(labels --[[@as any]]) or option.copy(labels)
  end
  local data = { handle = handle, size = size, eyes = C.st_dataset_eyes(handle), labels = labels }
  data.names, data.skipped = {}, {}
  for i = 1, size do
    data.names[i] = names and names[i] or tostring(i)
  end
  return setmetatable(data, Dataset)
end

---By its shape alone, one colour image cannot be told from a stack of three grey ones.
---@type table<striate.Tensor, boolean>
local single_images = setmetatable({}, { __mode = "k" })

---Notes that a tensor is one image, so that it is never taken for a stack.
---@param image striate.Tensor
---@return striate.Tensor image
function Dataset.single(image)
  single_images[image] = image:dims() == 3 or nil
  return image
end

---A dataset as it is, or a tensor of images as a dataset.
---@param value any
---@return striate.Dataset
function Dataset.from(value)
  if Dataset.is(value) then
    return value
  elseif single_images[value] then
    local advice = "use image:unsqueeze(1), or forward"
    errors.raise("expected N images, not one of %d channels; %s", value:size(1), advice)
  elseif not Tensor.is(value) then
    local advice = type(value) == "string" and "; read a folder with st.dataset.folder(path)" or ""
    errors.raise(
      "expected a dataset or a tensor of images, not %s%s",
      errors.describe(value),
      advice
    )
  end
  return Dataset.wrap(native.create("st_dataset", "st_dataset_tensors", value, nil))
end

---An item's number as the engine counts it, from 0.
---@param data striate.Dataset
---@param index any
---@return integer
local function locate(data, index)
  if not option.is_count(index) or index > data.size then
    errors.raise("the dataset has no item %s; use 1 to %d", errors.describe(index), data.size)
  end
  return index - 1
end

---@param data striate.Dataset
---@param index integer
---@param eye integer 0 for the left
---@return striate.Tensor
local function read(data, index, eye)
  -- The engine may give a view, through which a caller could change the dataset.
  local image = Tensor.result("st_dataset_read", data, locate(data, index), eye):clone()
  return image:size(1) == 1 and image[1] or Dataset.single(image)
end

---One item: rows x columns, or features x rows x columns if there are several features.
---@param index integer
---@return striate.Tensor left, striate.Tensor? right
function Dataset:get(index)
  check_self(self)
  local left = read(self, index, 0)
  if self.eyes == 1 then
    return left
  end
  return left, read(self, index, 1)
end

---The left eye's true disparity in a rendered pair, and 1 on the solid. Both are 0 beside it.
---@param index integer
---@return striate.Tensor disparity, striate.Tensor mask
function Dataset:truth(index)
  check_self(self)
  if not self.truths then
    errors.raise "this dataset has no true disparity; st.stimuli.solids makes one that has"
  end
  local truth = self.truths:get(index)
  return truth[1], truth[2]
end

---@param data striate.Dataset
---@param indices integer[]
---@param eyes integer
---@return striate.Dataset
local function subset(data, indices, eyes)
  local places, names, labels = ffi.new("int64_t[?]", #indices), {}, data.labels and {}
  for i, index in ipairs(indices) do
    places[i - 1], names[i] = locate(data, index), data.names[index]
    if labels then
      labels[i] = data.labels[index]
    end
  end
  local handle = native.create("st_dataset", "st_dataset_select", data, places, #indices, eyes)
  local chosen = Dataset.wrap(handle, names, labels)
  chosen.skipped = data.skipped
  chosen.truths = data.truths and subset(data.truths, indices, 1)
  return chosen
end

---The items with these numbers, in this order.
---@param indices integer[]|striate.Tensor
---@return striate.Dataset
function Dataset:select(indices)
  check_self(self)
  local list = Tensor.is(indices) and Tensor.totable(indices --[[@as any]]) or indices
  if not option.is_list(list, option.is_finite) then
    errors.raise("select takes a list of item numbers, such as {1, 3}, not %s", option.format(list))
  end
  return subset(self, list, self.eyes)
end

---The left images alone.
---@return striate.Dataset
function Dataset:mono()
  check_self(self)
  local all = {}
  for i = 1, self.size do
    all[i] = i
  end
  return subset(self, all, 1)
end

local SPLIT_OPTIONS = {
  train = option.count(nil, "items of each class in the first part"),
  seed = option.seed(),
}
local SPLIT_STREAM = 0x5b117

---The items' numbers in a random order.
---@param size integer
---@param seed integer
---@return integer[]
local function shuffled(size, seed)
  local draws = create.uniform({ size }, seed, SPLIT_STREAM)
  local order = {}
  for i, draw in ipairs(draws:totable()) do
    local other = math.floor(draw * i) + 1
    order[i] = order[other]
    order[other] = i
  end
  return order
end

---@param data striate.Dataset
---@param train integer
local function check_class_sizes(data, train)
  local name, size = "the dataset", data.size
  if data.labels then
    local classes = labelling.classes(data.labels, data.size)
    for class, class_size in ipairs(classes.sizes) do
      if class_size <= size then
        name, size = "class " .. errors.describe(classes.names[class]), class_size
      end
    end
  end
  if size <= train then
    local advice = size > 1 and "use train <= " .. size - 1 or "it needs at least 2"
    errors.raise(
      "split: train = %d leaves nothing of %s, which has %d; %s",
      train,
      name,
      size,
      advice
    )
  end
end

---Takes `train` random items of each class, or of the whole if there are no labels.
---@param options { train: integer, seed: integer? }
---@return striate.Dataset train, striate.Dataset rest
function Dataset:split(options)
  check_self(self)
  options = option.read("split", SPLIT_OPTIONS, options)
  if not options.train then
    errors.raise "split needs train, the number to take of each class, as in data:split{train = 5}"
  end
  check_class_sizes(self, options.train)
  local train, rest, taken = {}, {}, {}
  for _, index in ipairs(shuffled(self.size, options.seed)) do
    local label = self.labels and self.labels[index] or ""
    taken[label] = (taken[label] or 0) + 1
    table.insert(taken[label] <= options.train and train or rest, index)
  end
  table.sort(train)
  table.sort(rest)
  return self:select(train), self:select(rest)
end

---The same items, read once and kept in a device's memory.
---@param device? striate.Device "cpu" if left out
---@return striate.Dataset
function Dataset:cache(device)
  check_self(self)
  local code = runtime.device_code(device or "cpu")
  local task = progress.over("caching", self)
  local handle = progress.run(task, native.create, "st_dataset", "st_dataset_cache", self, code)
  local cached = Dataset.wrap(handle, self.names, self.labels)
  cached.skipped, cached.truths = self.skipped, self.truths
  return cached
end

---@return string
function Dataset:__tostring()
  local noun = (self.eyes == 2 and "pair" or "image") .. (self.size > 1 and "s" or "")
  local text = ("dataset of %d %s"):format(self.size, noun)
  if not self.labels then
    return text
  end
  local classes = #labelling.classes(self.labels, self.size).names
  return ("%s in %d %s"):format(text, classes, classes > 1 and "classes" or "class")
end

return Dataset
