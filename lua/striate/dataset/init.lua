---Datasets from folders, lists of files and tensors.
local Dataset = require "striate.dataset.class"
local Sheet = require "striate.storage.sheet"
local Tensor = require "striate.tensor"
local errors = require "striate.errors"
local ffi = require "ffi"
local find_pairs = require "striate.dataset.pairing"
local image_file = require "striate.image.file"
local listing = require "striate.dataset.listing"
local native = require "striate.native"
local option = require "striate.option"
local read_list = require "striate.dataset.list_file"

local dataset = {}

---Whether a value is a dataset.
---@param value any
---@return boolean
function dataset.is(value)
  return Dataset.is(value)
end

---@param paths string[] by item and eye
---@param eyes integer
---@param reading ffi.cdata* an `st_image_options`
---@param names string[]
---@param labels? striate.Label[]
---@return striate.Dataset
local function open_files(paths, eyes, reading, names, labels)
  local texts = ffi.new("const char *[?]", #paths)
  for i, path in ipairs(paths) do
    texts[i - 1] = path
  end
  local handle =
    native.create("st_dataset", "st_dataset_files", texts, #paths / eyes, eyes, reading)
  local data = Dataset.wrap(handle, names, labels)
  data.paths = paths
  return data
end

---The first folder of each path, or nil if none has one.
---@param root string
---@param places string[] relative paths
---@param names string[] what messages call them
---@return string[]?
local function classes_of(root, places, names)
  local labels, labelled, loose = {}, nil, nil
  for i, place in ipairs(places) do
    labels[i] = place:match "^([^/]*)/"
    labelled, loose = labelled or labels[i], loose or (not labels[i] and names[i])
  end
  if labelled and loose then
    local advice = "put every image in a class's folder, or none"
    errors.raise("'%s/%s' lies beside the class folder '%s'; %s", root, loose, labelled, advice)
  end
  return labelled and labels
end

---@param path any
---@return string
local function folder_path(path)
  return (image_file.path(path):gsub("(.)/+$", "%1"))
end

---The images of `path/<class>/**/`, or of a flat folder with no labels, in natural order.
---@param path string
---@param options? striate.ImageOptions
---@return striate.Dataset
function dataset.folder(path, options)
  local root, reading = folder_path(path), image_file.options("dataset.folder", options)
  local names, paths = listing.images(root), {}
  for i, name in ipairs(names) do
    paths[i] = root .. "/" .. name
  end
  return open_files(paths, 1, reading, names, classes_of(root, names, names))
end

---As `folder`, pairing x_left.png with x_right.png (also x_L.png, left.png or left/x.png).
---@param path string
---@param options? striate.ImageOptions
---@return striate.Dataset
function dataset.stereo(path, options)
  local root, reading = folder_path(path), image_file.options("dataset.stereo", options)
  local names, places, paths = {}, {}, {}
  for i, pair in ipairs(find_pairs(root, listing.images(root))) do
    names[i], places[i] = pair.left, pair.common
    paths[2 * i - 1], paths[2 * i] = root .. "/" .. pair.left, root .. "/" .. pair.right
  end
  return open_files(paths, 2, reading, names, classes_of(root, places, names))
end

---@return boolean
local function anything()
  return true
end

---Images from a list of paths, or pairs from a list of `{left, right}`.
---@param items string[]|string[][] paths, or a `{left, right}` for each pair
---@param labels? striate.Label[]
---@param options? striate.ImageOptions
---@return striate.Dataset
function dataset.files(items, labels, options)
  local reading = image_file.options("dataset.files", options)
  if not option.is_list(items, anything) or #items == 0 then
    errors.raise("dataset.files takes a list of one or more paths, not %s", option.format(items))
  elseif type(labels) == "table" and not getmetatable(labels) and #labels == 0 and next(labels) then
    errors.raise "options come after the labels, as in st.dataset.files(paths, nil, {color = true})"
  end
  local eyes = type(items[1]) == "table" and 2 or 1
  local names, paths = {}, {}
  for i, item in ipairs(items) do
    local views = eyes == 1 and { item } or item
    if not option.is_list(views, image_file.is_path, eyes) then
      local expected = eyes == 1 and "a path" or "{left, right}"
      errors.raise("dataset.files: item %d must be %s, not %s", i, expected, option.format(item))
    end
    names[i] = views[1]
    for eye = 1, eyes do
      paths[#paths + 1] = image_file.path(views[eye])
    end
  end
  return open_files(paths, eyes, reading, names, labels)
end

---@param help string
---@param may_be_false? boolean
---@return striate.Option
local function column_option(help, may_be_false)
  return option.custom(nil, help, "a column's name or number", function(value)
    return type(value) == "string"
      or option.is_count(value)
      or may_be_false == true and value == false
  end)
end

local CSV_OPTIONS = Sheet.with_options {
  image = column_option "the column of single images",
  left = column_option "the column of left images",
  right = column_option "the column of right images",
  label = column_option("the column of labels; false for none", true),
}

---The images or pairs that a CSV file lists, in its order and with its labels. Paths start from the
---list's folder. Columns are found by their content and by headers such as left, right and label.
---It also takes `color` and `background`, as `st.image.read` does.
---@param path string
---@param options? striate.ListOptions
---@return striate.Dataset
function dataset.csv(path, options)
  local given, of_images = option.copy(options), {}
  if type(given) == "table" then
    of_images = { color = given.color, background = given.background }
    given.color, given.background = nil, nil
  end
  local reading = image_file.options("dataset.csv", of_images)
  local listed = read_list(image_file.path(path), option.read("dataset.csv", CSV_OPTIONS, given))
  return open_files(listed.paths, listed.eyes, reading, listed.names, listed.labels)
end

---Images of N x rows x columns or N x features x rows x columns, on any device. Contiguous tensors
---are shared, not copied.
---@param left striate.Tensor
---@param right? striate.Tensor
---@param labels? striate.Label[]
---@return striate.Dataset
function dataset.tensors(left, right, labels)
  Tensor.check(left, "dataset.tensors: left")
  if right ~= nil and not Tensor.is(right) then
    local advice = "labels come third, as in st.dataset.tensors(images, nil, labels)"
    errors.raise(
      "dataset.tensors: right must be a tensor, not %s; %s",
      errors.describe(right),
      advice
    )
  end
  return Dataset.wrap(native.create("st_dataset", "st_dataset_tensors", left, right), nil, labels)
end

return dataset
