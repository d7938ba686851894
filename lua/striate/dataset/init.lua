---Datasets from folders, lists of files and tensors.
local Dataset = require "striate.dataset.class"
local Faults = require "striate.dataset.faults"
local Sheet = require "striate.storage.sheet"
local Tensor = require "striate.tensor"
local errors = require "striate.errors"
local find_pairs = require "striate.dataset.pairing"
local image_file = require "striate.image.file"
local listing = require "striate.dataset.listing"
local native = require "striate.native"
local opening = require "striate.dataset.opening"
local option = require "striate.option"
local read_list = require "striate.dataset.list_file"
local spelling = require "striate.dataset.spelling"

local dataset = {}

local FOLDER_OPTIONS = opening.with_options {}
local PAIR_OPTIONS = opening.with_pair_options {}

---Whether a value is a dataset.
---@param value any
---@return boolean
function dataset.is(value)
  return Dataset.is(value)
end

---The first folder of each path, or nil if none has one. Folders that read the same are one class.
---@param root string
---@param places string[] relative paths
---@param names string[] what messages call them
---@return string[]?
local function classes_of(root, places, names)
  local labels, first_spelt, labelled, loose = {}, {}, nil, nil
  for i, place in ipairs(places) do
    local folder = place:match "^([^/]*)/"
    if folder then
      local class = spelling.composed(folder)
      first_spelt[class] = first_spelt[class] or folder
      labels[i] = first_spelt[class]
    end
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

---@param root string
---@param faults striate.Faults
---@return striate.FoundFiles
local function images_under(root, faults)
  local names, paths = listing.images(root, faults), {}
  for i, name in ipairs(names) do
    paths[i] = root .. "/" .. name
  end
  return { paths = paths, eyes = 1, names = names, labels = classes_of(root, names, names) }
end

---@param root string
---@param faults striate.Faults
---@return striate.FoundFiles
local function pairs_under(root, faults)
  local names, places, paths = {}, {}, {}
  for i, pair in ipairs(find_pairs(root, listing.images(root, faults), faults)) do
    names[i], places[i] = pair.left, pair.common
    paths[2 * i - 1], paths[2 * i] = root .. "/" .. pair.left, root .. "/" .. pair.right
  end
  return { paths = paths, eyes = 2, names = names, labels = classes_of(root, places, names) }
end

---The images of `path/<class>/**/`, or of a flat folder with no labels, in natural order.
---@param path string
---@param options? striate.FolderOptions
---@return striate.Dataset
function dataset.folder(path, options)
  local settings = option.read("dataset.folder", FOLDER_OPTIONS, options)
  local faults = Faults.new(settings.on_error)
  return opening.open(images_under(folder_path(path), faults), settings, faults)
end

---As `folder`, pairing x_left.png with x_right.png (also x_L.png, left.png or left/x.png), or
---cutting each image in two with `side_by_side`.
---@param path string
---@param options? striate.PairOptions
---@return striate.Dataset
function dataset.stereo(path, options)
  local settings = option.read("dataset.stereo", PAIR_OPTIONS, options)
  local faults = Faults.new(settings.on_error)
  local find = settings.side_by_side and images_under or pairs_under
  return opening.open(find(folder_path(path), faults), settings, faults)
end

---@return boolean
local function anything()
  return true
end

---Images from a list of paths, or pairs from a list of `{left, right}`.
---@param items string[]|string[][] paths, or a `{left, right}` for each pair
---@param labels? striate.Label[]
---@param options? striate.PairOptions
---@return striate.Dataset
function dataset.files(items, labels, options)
  local settings = option.read("dataset.files", PAIR_OPTIONS, options)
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
  local found = { paths = paths, eyes = eyes, names = names, labels = labels }
  return opening.open(found, settings, Faults.new(settings.on_error))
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

local CSV_OPTIONS = opening.with_pair_options(Sheet.with_options {
  image = column_option "the column of single images",
  left = column_option "the column of left images",
  right = column_option "the column of right images",
  label = column_option("the column of labels; false for none", true),
})

---The images or pairs that a CSV file lists, in its order and with its labels. Paths start from the
---list's folder. Columns are found by their content and by headers such as left, right and label.
---@param path string
---@param options? striate.ListOptions
---@return striate.Dataset
function dataset.csv(path, options)
  local settings = option.read("dataset.csv", CSV_OPTIONS, options)
  local found = read_list(image_file.path(path), settings)
  return opening.open(found, settings, Faults.new(settings.on_error))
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
