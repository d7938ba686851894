---Models as `.striate` files, which docs/files.md describes.
local archive = require "striate.storage.archive"
local errors = require "striate.errors"
local json = require "striate.storage.json"
local layer = require "striate.layer"
local model = require "striate.model"
local option = require "striate.option"
local runtime = require "striate.runtime"
local values = require "striate.storage.values"
local Tensor = require "striate.tensor"

local DESCRIPTION = "model.json"
local FORMAT = "striate model"
local VERSION = 1 -- raised whenever an earlier release would misread a file

local model_file = { holds = "a model", accepts = model.is }

---@param saved table a model
---@return striate.ArchiveEntry[]
local function entries_of(saved)
  local entries, layers = {}, {}
  for i, item in ipairs(saved.layers) do
    layers[i] = values.pack({
      type = item.type,
      name = item.name,
      options = item.options,
      learned = item.learned,
      frozen = item.is_frozen,
    }, "layers/" .. i, entries)
  end
  local description = {
    format = FORMAT,
    version = VERSION,
    written_by = "Striate " .. runtime.version,
    eyes = saved.eyes,
    layers = layers,
  }
  table.insert(entries, 1, { name = DESCRIPTION, content = json.encode(description) })
  return entries
end

---@param path string
---@param saved table a model
function model_file.save(path, saved)
  archive.save(path, errors.about(("cannot write '%s'"):format(path), entries_of, saved))
end

---@param value any
---@return boolean
local function is_record(value)
  return type(value) == "table" and getmetatable(value) == nil and value[1] == nil
end

---@param reader striate.ArchiveReader
---@return table
local function read_description(reader)
  local description = json.decode(DESCRIPTION, reader.text(DESCRIPTION))
  if not is_record(description) or description.format ~= FORMAT then
    errors.raise("%s does not describe a Striate model", DESCRIPTION)
  elseif not option.is_count(description.version) then
    errors.raise("%s has no valid version", DESCRIPTION)
  elseif description.version > VERSION then
    errors.raise(
      "it has version %d of the format, and Striate %s reads up to %d; use a newer release",
      description.version,
      runtime.version,
      VERSION
    )
  elseif not option.is_list(description.layers, is_record) then
    errors.raise("%s has no list of layers", DESCRIPTION)
  elseif description.eyes ~= nil and description.eyes ~= 1 and description.eyes ~= 2 then
    errors.raise("eyes must be 1 or 2, not %s", errors.describe(description.eyes))
  end
  return description
end

---A file only ever names a layer that the running program has.
---@param type_name string
---@return fun(options: table): striate.Layer
local function constructor_of(type_name)
  local _ = require("striate")[type_name] -- the built-in layers are declared on first use
  return layer.constructors[type_name] or errors.raise("this release has no layer '%s'", type_name)
end

---@param made striate.Layer
---@param learned table
local function check_learned(made, learned)
  if not made.declaration.fit then
    errors.raise("%s learns nothing, but has learned values", made.name)
  end
  for _, name in ipairs(made.declaration.learns or {}) do
    if not Tensor.is(learned[name]) then
      errors.raise("%s lacks its learned array '%s'", made.name, name)
    end
  end
end

---@param stored table
---@param position integer
---@return striate.Layer
local function restore_layer(stored, position)
  if
    type(stored.type) ~= "string"
    or not is_record(stored.options)
    or not (stored.learned == nil or is_record(stored.learned))
  then
    errors.raise("layer %d is not described by a type, options and what it learned", position)
  end
  stored.options.name = stored.name
  local made = constructor_of(stored.type)(stored.options)
  if not stored.learned then
    return made
  end
  check_learned(made, stored.learned)
  return made:with { learned = stored.learned, is_frozen = stored.frozen == true }
end

---@param reader striate.ArchiveReader
---@return table model
local function read_model(reader)
  local description, layers = read_description(reader), {}
  for i, packed in ipairs(description.layers) do
    layers[i] = restore_layer(values.unpack(packed, reader), i)
  end
  return model.restore(layers, description.eyes)
end

---@param path string
---@return table model
function model_file.load(path)
  return errors.about(("cannot read '%s'"):format(path), archive.read, path, read_model)
end

return model_file
