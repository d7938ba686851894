---Makes a dataset of the files that a reader has found.
local Dataset = require "striate.dataset.class"
local errors = require "striate.errors"
local ffi = require "ffi"
local image_file = require "striate.image.file"
local native = require "striate.native"
local option = require "striate.option"

local opening = {}

---@class striate.FolderOptions: striate.ImageOptions
---@field on_error? "stop"|"skip"

---@class striate.PairOptions: striate.FolderOptions
---@field side_by_side? boolean|"crossed"
---@field gap? integer|"auto"

---@class striate.FoundFiles
---@field paths string[] by item and eye
---@field eyes integer paths an item
---@field names string[]
---@field labels striate.Label[]?

---Adds the options that every reader of files takes.
---@param options table<string, striate.Option>
---@return table<string, striate.Option>
function opening.with_options(options)
  image_file.with_options(options)
  local help = "'skip' tries every file at once, and leaves out those that cannot be read"
  options.on_error = option.choice({ "stop", "skip" }, help)
  return options
end

---Adds those, and the options for pairs in one file.
---@param options table<string, striate.Option>
---@return table<string, striate.Option>
function opening.with_pair_options(options)
  opening.with_options(options)
  options.side_by_side = option.custom(
    false,
    "each file has both eyes: the left on the left, or on the right if 'crossed'",
    "true, false or 'crossed'",
    function(value)
      return type(value) == "boolean" or value == "crossed"
    end
  )
  options.gap = option.custom(
    0,
    "columns between eyes that are side by side; 'auto' is 1 for an odd width, else 0",
    "a whole number of 0 or more, or 'auto'",
    function(value)
      return value == "auto" or value == 0 or option.is_count(value)
    end
  )
  return options
end

---@param found striate.FoundFiles
---@param options striate.PairOptions
---@return ffi.cdata* handle
local function create(found, options)
  local size, reading = #found.names, image_file.reading(options)
  local paths = ffi.new("const char *[?]", #found.paths)
  for i, path in ipairs(found.paths) do
    paths[i - 1] = path
  end
  if not options.side_by_side then
    if options.gap and options.gap ~= 0 then
      errors.raise "gap goes with side_by_side"
    end
    return native.create("st_dataset", "st_dataset_files", paths, size, found.eyes, reading)
  elseif found.eyes == 2 then
    errors.raise "side_by_side takes one file for each pair, but there are two"
  end
  local halves = ffi.new("st_halves", {
    is_crossed = options.side_by_side == "crossed",
    gap = options.gap == "auto" and native.C.ST_GAP_IF_ODD or options.gap,
  })
  return native.create("st_dataset", "st_dataset_side_by_side", paths, size, halves, reading)
end

---@param found striate.FoundFiles
---@param items integer[]
---@return string[]
local function paths_of(found, items)
  local paths = {}
  for _, item in ipairs(items) do
    for eye = 1, found.eyes do
      paths[#paths + 1] = found.paths[(item - 1) * found.eyes + eye]
    end
  end
  return paths
end

---Files are left out here and never later, so a result always has a row for each name and label.
---@param found striate.FoundFiles
---@param options striate.PairOptions
---@param faults striate.Faults
---@return striate.Dataset
function opening.open(found, options, faults)
  local data = Dataset.wrap(create(found, options), found.names, found.labels)
  data.paths = found.paths
  if faults.skips then
    local sound = faults:screen(data)
    if #sound == 0 then
      faults:refuse_if_any()
    end
    data = data:select(sound)
    data.paths, data.skipped = paths_of(found, sound), faults.skipped
    faults:warn()
  end
  return data
end

return opening
