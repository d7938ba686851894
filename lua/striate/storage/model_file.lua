---Models as `.striate` files, which docs/files.md describes.
local Tensor = require "striate.tensor"
local archive = require "striate.storage.archive"
local errors = require "striate.errors"
local json = require "striate.storage.json"
local layer = require "striate.layer"
local Model = require "striate.model"
local option = require "striate.option"
local runtime = require "striate.runtime"
local values = require "striate.storage.values"

local DESCRIPTION = "model.json"
local FORMAT = "striate model"
local VERSION = 1 -- raised whenever an earlier release would misread a file

local model_file = { holds = "a model", accepts = Model.is }

---@param saved striate.Model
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
---@param saved striate.Model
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
---@return fun(options?: table): striate.Layer
local function constructor_of(type_name)
  local _ = require("striate")[type_name] -- the built-in layers are declared on first use
  return layer.constructors[type_name] or errors.raise("this release has no layer '%s'", type_name)
end

---Ready-made arrays go through the constructor, whose checks of the options depend on them.
---@param stored table
---@return striate.Layer
local function construct(stored)
  local constructor = constructor_of(stored.type)
  local given = option.copy(stored.options)
  given.name = stored.name
  for _, name in ipairs(constructor().declaration.arrays or {}) do
    given[name] = stored.learned and stored.learned[name]
  end
  return constructor(given)
end

---@param made striate.Layer
local function check_learned(made)
  local declaration, learned = made.declaration, made.learned or {}
  if not declaration.fit then
    errors.raise("%s learns nothing, but has learned values", made.name)
  end
  for name in pairs(made.options) do
    if learned[name] ~= nil then
      errors.raise("%s has '%s' both as an option and as learned", made.name, name)
    end
  end
  for _, name in ipairs(declaration.learns or {}) do
    if not Tensor.is(learned[name]) or learned[name]:dims() == 0 then
      errors.raise("%s lacks its learned array '%s'", made.name, name)
    end
  end
end

---The engine compares a map layer's arrays with its options as the model is made, but a vector
---layer's only as it runs. The first array that one learns is as wide as its input.
---@param made striate.Layer
local function try_one_row(made)
  local declaration = made.declaration
  if declaration.apply and declaration.learns then
    local width = made[declaration.learns[1]]:size(-1)
    declaration.apply(made, Tensor.empty({ 1, width }):fill(0))
  end
end

---@param packed table
---@param reader striate.ArchiveReader
---@return striate.Layer
local function restore_layer(packed, reader)
  local stored = values.unpack(packed, reader)
  if
    not is_record(stored)
    or type(stored.type) ~= "string"
    or not is_record(stored.options)
    or not (stored.learned == nil or is_record(stored.learned))
  then
    errors.raise "it is not described by a type, options and what it learned"
  end
  local made = construct(stored)
  if not stored.learned then
    return made
  end
  made = made:with { learned = stored.learned, is_frozen = stored.frozen == true }
  check_learned(made)
  try_one_row(made)
  return made
end

---@param reader striate.ArchiveReader
---@param subject string what messages start with
---@return striate.Model
local function read_model(reader, subject)
  local description, layers = read_description(reader), {}
  for i, packed in ipairs(description.layers) do
    layers[i] = errors.about(("%s: layer %d"):format(subject, i), restore_layer, packed, reader)
  end
  return Model.restore(layers, description.eyes)
end

---@param path string
---@return striate.Model
function model_file.load(path)
  local subject = ("cannot read '%s'"):format(path)
  return errors.about(subject, archive.read, path, function(reader)
    return read_model(reader, subject)
  end)
end

return model_file
