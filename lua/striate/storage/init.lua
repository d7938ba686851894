---Saving and loading, in the format that a file's extension names.
local errors = require "striate.errors"
local file = require "striate.image.file"
local option = require "striate.option"

local storage = {}

---@class striate.Format
---@field holds string
---@field accepts fun(value: any): boolean
---@field save fun(path: string, value: any, options: table)
---@field load fun(path: string, options: table): any
---@field save_options? table<string, striate.Option>
---@field load_options? table<string, striate.Option>

local MODULES = {
  [".npy"] = "striate.storage.npy",
  [".npz"] = "striate.storage.npz",
  [".mat"] = "striate.storage.mat",
  [".csv"] = "striate.storage.csv",
  [".striate"] = "striate.storage.model_file",
}

local CHOICES = "use .npy or .csv for a tensor, .npz or .mat for a table such as { x = tensor }, "
  .. "or .striate for a model"

---@param path string
---@return string extension with its dot and in lower case; empty if there is none
function storage.extension(path)
  return (path:match "%.[^./]*$" or ""):lower()
end

---@param caller string
---@param path any
---@return striate.Format format, string subject for messages about options
local function format_of(caller, path)
  if type(path) ~= "string" then
    errors.raise("%s takes a path first, not %s", caller, errors.describe(path))
  elseif path:find("\0", 1, true) then
    errors.raise("%s takes a path with no zero byte in it", caller)
  end
  local extension = storage.extension(path)
  if extension == ".shards" then
    errors.raise("'%s' is a folder of shards; see model:encode_shards and st.shards", path)
  elseif not MODULES[extension] then
    errors.raise("%s knows no format for '%s'; %s", caller, path, CHOICES)
  end
  return require(MODULES[extension]), ("%s for %s"):format(caller, extension)
end

---Writes a tensor as `.npy` or `.csv`, a model as `.striate`, or a table of named tensors, lists,
---numbers and strings as `.npz`, `.mat` or the columns of a `.csv`. If it fails, an older file stays
---whole. `.npz` and `.mat` take `compress = true`, `.mat` also `version = "7.3"`, and `.csv` takes
---`columns`, a list of names in order.
---@param path string
---@param value any
---@param options? striate.NpzOptions|striate.MatOptions|striate.CsvSaveOptions
function storage.save(path, value, options)
  local format, subject = format_of("st.save", path)
  if not format.accepts(value) then
    local given = errors.describe(value)
    errors.raise("'%s' would hold %s, not %s; %s", path, format.holds, given, CHOICES)
  end
  format.save(file.path(path), value, option.read(subject, format.save_options or {}, options))
end

---Reads a tensor from `.npy` or `.csv`, a table of named values from `.npz` or `.mat`, or a model
---from `.striate`. Tensors are float32 on the CPU, and a model is on the default device. A `.csv`
---gives its numbers without header and row names, or its columns by name with `as = "columns"`; it
---also takes `header`, `row_names`, `missing`, `separator`, `decimal` and `skip`.
---@param path string
---@param options? striate.CsvLoadOptions
---@return any
function storage.load(path, options)
  local format, subject = format_of("st.load", path)
  return format.load(file.path(path), option.read(subject, format.load_options or {}, options))
end

return storage
