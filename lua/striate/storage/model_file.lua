---Models as `.striate` files, which docs/files.md describes.
local Tensor = require "striate.tensor"
local archive = require "striate.storage.archive"
local branch = require "striate.layers.branch"
local errors = require "striate.errors"
local json = require "striate.storage.json"
local layer = require "striate.layer"
local Model = require "striate.model"
local option = require "striate.option"
local pairs = require "striate.pairs"
local runtime = require "striate.runtime"
local values = require "striate.storage.values"

local DESCRIPTION = "model.json"
local FORMAT = "striate model"
local VERSION = 1 -- raised whenever an earlier release would misread a file

-- A layer's own checks start their messages with its name, in place of the file's.
local naming_the_file = errors.call_users_code

local model_file = { holds = "a model", accepts = Model.is }

---@param layers striate.Layer[]
---@param place string the folder for their arrays
---@param entries striate.ArchiveEntry[]
---@return table[]
local function pack_layers(layers, place, entries)
  local packed = {}
  for i, item in ipairs(layers) do
    if item.type == "Lambda" then
      errors.raise("%s is code, which no file holds; make it with st.layer.define", item.label)
    end
    packed[i] = values.pack({
      type = item.type,
      name = item.name,
      options = item.options,
      learned = item.learned,
      frozen = item.is_frozen,
      inherited = rawget(item, "inherited"),
      custom = item.declaration.is_users,
    }, place .. "/" .. i, entries)
    packed[i].branches = item.branches and {}
    for k, chain in ipairs(item.branches or {}) do
      packed[i].branches[k] = pack_layers(chain, ("%s/%d/branches/%d"):format(place, i, k), entries)
    end
  end
  return packed
end

---@param saved striate.Model
---@return striate.ArchiveEntry[]
local function entries_of(saved)
  local entries = {}
  local layers = pack_layers(saved.pipeline.layers, "layers", entries)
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
---@param stored table
---@return striate.Declaration
local function declaration_of(stored)
  local declaration = stored.type ~= "Lambda" and layer.declarations[stored.type]
  if stored.custom and not (declaration and declaration.is_users) then
    errors.raise("'%s' is not defined; run its st.layer.define before loading", stored.type)
  elseif not declaration then
    errors.raise("this release has no layer '%s'", stored.type)
  end
  return declaration --[[@as striate.Declaration]]
end

---Ready-made arrays go through the constructor, whose checks of the options depend on them.
---@param stored table
---@return striate.Layer
local function construct(stored)
  local declaration = declaration_of(stored)
  local given = option.copy(stored.options)
  given.name = stored.name
  for _, name in ipairs(declaration.arrays or {}) do
    given[name] = stored.learned and stored.learned[name]
  end
  return layer.new(declaration, given, true)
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

local restore_layers

---@param stored table
---@return striate.Layer
local function restore_branch(stored)
  if type(stored.branches) ~= "table" then
    errors.raise "it has no list of branches"
  end
  local given = { name = stored.name }
  for k, chain in ipairs(stored.branches) do
    given[k] = restore_layers(chain)
  end
  return branch.new(given)
end

---@param stored any
---@return striate.Layer
local function restore_layer(stored)
  if
    not is_record(stored)
    or type(stored.type) ~= "string"
    or not is_record(stored.options)
    or not (stored.learned == nil or is_record(stored.learned))
  then
    errors.raise "it is not described by a type, options and what it learned"
  elseif stored.type == "Branch" then
    return restore_branch(stored)
  end
  local made = construct(stored):with { inherited = stored.inherited }
  if not stored.learned then
    return made
  end
  made = made:with { learned = stored.learned, is_frozen = stored.frozen == true }
  check_learned(made)
  try_one_row(made)
  return made
end

---@param stored any
---@return striate.Layer[]
function restore_layers(stored)
  if not option.is_list(stored, is_record) then
    errors.raise "a branch is not a list of layers"
  end
  local layers = {}
  for i, item in ipairs(stored) do
    layers[i] = restore_layer(item)
  end
  return layers
end

---@param reader striate.ArchiveReader
---@param subject string what messages start with
---@return striate.Model
local function read_model(reader, subject)
  local description, layers = read_description(reader), {}
  for i, packed in ipairs(description.layers) do
    layers[i] = errors.about(("%s: layer %d"):format(subject, i), function()
      return naming_the_file(restore_layer, values.unpack(packed, reader))
    end)
  end
  return naming_the_file(Model.restore, layers, description.eyes)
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
