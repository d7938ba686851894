---A layer's options and what it learned, as data that JSON holds and arrays beside it. A tensor
---becomes `{ "$array" = entry, shape = ... }`, and infinity or NaN `{ "$number" = "inf" }`.
local Tensor = require "striate.tensor"
local arguments = require "striate.tensor.arguments"
local errors = require "striate.errors"
local option = require "striate.option"
local pairs = require "striate.pairs"

local values = {}

local ARRAY, NUMBER = "$array", "$number"
local DEEPEST = 500 -- with the deepest Branch around it, still within what json.decode reads
local NOT_FINITE = { inf = math.huge, ["-inf"] = -math.huge, nan = 0 / 0 }

---@param value any
---@return boolean
local function is_scalar(value)
  return type(value) == "number" or type(value) == "string" or type(value) == "boolean"
end

---@return boolean
local function anything()
  return true
end

---A model with such values could only give NaN.
---@param tensor striate.Tensor
---@param name string
local function check_finite(tensor, name)
  if not option.is_finite(tensor:sum()) then
    errors.raise("entry %s has values that are not finite", name)
  end
end

---@param container table
---@param place string
---@return (string|integer)[]
local function sorted_keys(container, place)
  local is_list, keys = option.is_list(container, anything), {}
  for key in pairs(container) do
    if not is_list and (type(key) ~= "string" or not key:match "^[%a_][%w_]*$") then
      errors.raise("%s has the key %s; use a list, or names", place, errors.describe(key))
    end
    keys[#keys + 1] = key
  end
  table.sort(keys)
  return keys
end

---@param value any
---@param place string where it is in the model, which also names its entry
---@param entries striate.ArchiveEntry[] receives the tensors
---@param depth? integer how many tables are around it
---@return any
function values.pack(value, place, entries, depth)
  depth = depth or 0
  if Tensor.is(value) then
    local name = place .. ".npy"
    check_finite(value, name)
    entries[#entries + 1] = { name = name, content = value }
    return { [ARRAY] = name, shape = value:shape() }
  elseif type(value) == "number" and not option.is_finite(value) then
    return { [NUMBER] = tostring(value) }
  elseif is_scalar(value) then
    return value
  elseif type(value) ~= "table" or getmetatable(value) ~= nil then
    errors.raise("%s is %s, and a file holds only data", place, errors.describe(value))
  elseif depth > DEEPEST then
    errors.raise("%.60s... has tables more than %d deep, or one within itself", place, DEEPEST)
  end
  local packed = {}
  for _, key in ipairs(sorted_keys(value, place)) do
    packed[key] = values.pack(value[key], place .. "/" .. key, entries, depth + 1)
  end
  return packed
end

---@param reference table
---@param reader striate.ArchiveReader
---@return striate.Tensor
local function read_array(reference, reader)
  local name = reference[ARRAY]
  if type(name) ~= "string" or not option.is_list(reference.shape, arguments.is_size) then
    errors.raise "an array is described without its entry's name or its shape"
  end
  local tensor = reader.tensor(name)
  local found = arguments.describe_shape(tensor:shape())
  local described = arguments.describe_shape(reference.shape)
  if found ~= described then
    errors.raise("entry %s is %s, but is described as %s", name, found, described)
  end
  check_finite(tensor, name)
  return tensor
end

---The inverse of `pack`.
---@param packed any
---@param reader striate.ArchiveReader
---@return any
function values.unpack(packed, reader)
  if is_scalar(packed) then
    return packed
  elseif type(packed) ~= "table" then
    errors.raise "a value is null"
  elseif packed[ARRAY] ~= nil then
    return read_array(packed, reader)
  elseif packed[NUMBER] ~= nil then
    return NOT_FINITE[packed[NUMBER]] or errors.raise("%s must be inf, -inf or nan", NUMBER)
  end
  local value = {}
  for _, key in ipairs(sorted_keys(packed, "it")) do
    value[key] = values.unpack(packed[key], reader)
  end
  return value
end

return values
