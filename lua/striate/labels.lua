---Labels, which are strings or numbers, as the class numbers that the engine takes.
local errors = require "striate.errors"
local ffi = require "ffi"

local labels = {}

---@alias striate.Label string|number

---@class striate.Classes
---@field names striate.Label[] each distinct label: numbers in rising order, then strings by their bytes
---@field sizes integer[] how many rows each has
---@field numbers ffi.cdata* `int32_t[]`: each row's place in `names`, both counted from 0

---@param a striate.Label
---@param b striate.Label
---@return boolean
local function precedes(a, b)
  if type(a) ~= type(b) then
    return type(a) == "number"
  end
  return a < b
end

---@param given any a list, or a tensor of one dimension
---@param count integer
---@return striate.Label[]
local function checked_list(given, count)
  local list = given
  if getmetatable(given) ~= nil then
    local Tensor = require "striate.tensor"
    list = Tensor.is(given) and given:dims() == 1 and given:totable()
  end
  if given == nil then
    errors.raise "there are no labels; a folder of images has them if each class has a subfolder"
  elseif type(list) ~= "table" then
    errors.raise("labels must be a list with one for each row, not %s", errors.describe(given))
  elseif #list ~= count then
    errors.raise("there are %d rows but %d labels; give one label for each row", count, #list)
  end
  for i = 1, count do
    local label = list[i]
    if type(label) ~= "string" and (type(label) ~= "number" or label ~= label) then
      errors.raise("label %d must be a string or a number, not %s", i, errors.describe(label))
    end
  end
  return list
end

---Checks that there is one label for each of `count` rows, and numbers the classes.
---@param given any
---@param count integer
---@return striate.Classes
function labels.classes(given, count)
  local list = checked_list(given, count)
  local names, size_of = {}, {}
  for _, label in ipairs(list) do
    if not size_of[label] then
      names[#names + 1] = label
    end
    size_of[label] = (size_of[label] or 0) + 1
  end
  table.sort(names, precedes)

  local sizes, number_of = {}, {}
  for place, name in ipairs(names) do
    sizes[place], number_of[name] = size_of[name], place - 1
  end
  local numbers = ffi.new("int32_t[?]", count)
  for i = 1, count do
    numbers[i - 1] = number_of[list[i]]
  end
  return { names = names, sizes = sizes, numbers = numbers }
end

---The classes of a tensor's rows, and the same as the engine's `st_classes`, which points into them.
---@param rows any
---@param given any
---@return striate.Classes
---@return ffi.cdata*
function labels.of_rows(rows, given)
  local Tensor = require "striate.tensor"
  if Tensor.check(rows, "the rows"):dims() ~= 2 then
    errors.raise("the rows must be an N x D tensor, not one of %d dimensions", rows:dims())
  end
  local classes = labels.classes(given, rows:size(1))
  local numbered = ffi.new("st_classes", classes.numbers, rows:size(1), #classes.names)
  return classes, numbered
end

return labels
