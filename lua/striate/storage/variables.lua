---Tables of named tensors, lists, numbers and strings, as the engine saves and loads them.
local Tensor = require "striate.tensor"
local errors = require "striate.errors"
local ffi = require "ffi"
local native = require "striate.native"
local option = require "striate.option"
local pairs = require "striate.pairs"
local warn_of_overflow = require "striate.storage.overflow"

local C = native.C

local variables = { holds = "a table of named values" }

---@param value any
---@return boolean
function variables.accepts(value)
  if type(value) ~= "table" or getmetatable(value) ~= nil or next(value) == nil then
    return false
  end
  for name in pairs(value) do
    if type(name) ~= "string" then
      return false
    end
  end
  return true
end

---@param values table<string, any>
---@return string[] sorted
function variables.names(values)
  local names = {}
  for name in pairs(values) do
    names[#names + 1] = name
  end
  table.sort(names)
  return names
end

---@param value any
---@return boolean
local function is_item(value)
  return type(value) == "string" or type(value) == "number"
end

---Raises an error unless other programs can read `text` as text.
---@param text string
---@param place string where it is, for the message
function variables.check_text(text, place)
  if text:find("\0", 1, true) or C.st_is_utf8(text) == 0 then
    local shown = text:gsub("[%c\128-\255]", "?")
    errors.raise("%s has text that is not UTF-8 or has a zero byte: '%s'", place, shown)
  end
end

---@param name string
---@param list (string|number)[]
---@return ffi.cdata* items which point into the list's strings
local function pack_items(name, list)
  local items, place = ffi.new("st_item[?]", #list), "'" .. name .. "'"
  for i, item in ipairs(list) do
    if type(item) == "string" then
      variables.check_text(item, place)
      items[i - 1].text = item
    else
      items[i - 1].number = item
    end
  end
  return items
end

---@class striate.PackedVariables
---@field handle ffi.cdata* an array of `st_variable`
---@field count integer
---@field kept any[] what that array points to

---@param values table<string, any>
---@param names string[] which of them, in order
---@return striate.PackedVariables
function variables.pack(values, names)
  local packed = { handle = ffi.new("st_variable[?]", #names), count = #names, kept = { values } }
  for i, name in ipairs(names) do
    local value, variable = values[name], packed.handle[i - 1]
    variables.check_text(name, "a name")
    variable.name = name
    if Tensor.is(value) then
      variable.kind, variable.tensor = C.ST_VARIABLE_TENSOR, value.handle
    elseif is_item(value) or option.is_list(value, is_item) then
      local list = is_item(value) and { value } or value
      local items = pack_items(name, list)
      variable.kind = is_item(value) and C.ST_VARIABLE_ITEM or C.ST_VARIABLE_LIST
      variable.items, variable.count = items, #list
      table.insert(packed.kept, items)
    else
      local expected = "a tensor, a number, a string, or a flat list of numbers or strings"
      errors.raise("'%s' must be %s, not %s", name, expected, errors.describe(value))
    end
  end
  return packed
end

---@param variable any an `st_variable`
---@return any
local function unpack_value(variable)
  if variable.kind == C.ST_VARIABLE_TENSOR then
    return Tensor.result("st_variable_tensor", variable)
  end
  local list = {}
  for i = 1, tonumber(variable.count) do
    local item = variable.items[i - 1]
    list[i] = item.text ~= nil and ffi.string(item.text) or item.number
  end
  return variable.kind == C.ST_VARIABLE_LIST and list or list[1]
end

---Warns of each variable that cannot be loaded, and fails if there is no other.
---@param reader string the engine's function
---@param path string
---@return table<string, any>
function variables.load(reader, path)
  local loaded = native.create("st_variables", reader, path) --[[@as any]]
  local values, left_out = {}, {}
  for i = 0, loaded.count - 1 do
    local variable = loaded.list[i]
    local name = ffi.string(variable.name)
    if variable.kind == C.ST_VARIABLE_LEFT_OUT then
      table.insert(left_out, ("'%s' holds %s"):format(name, ffi.string(variable.left_out)))
      values[name] = nil -- of two with one name the later counts, as in NumPy and MATLAB
    else
      values[name] = unpack_value(variable)
      warn_of_overflow(("'%s' in '%s'"):format(name, path), variable.overflows)
    end
  end
  C.st_variables_free(ffi.gc(loaded, nil))
  if next(values) == nil then
    local cause = #left_out > 0 and table.concat(left_out, "; ") or "it is empty"
    errors.raise("cannot read '%s': it has no real arrays or text, as %s", path, cause)
  end
  for _, problem in ipairs(left_out) do
    errors.warn("in '%s', %s, and is left out", path, problem)
  end
  return values
end

return variables
