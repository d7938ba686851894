---Declared options: one statement of each gives its check, its default and its help.
local errors = require "striate.errors"
local pairs = require "striate.pairs"

local option = {}

---@class striate.Option
---@field default any nil if the option may be left out and has no fixed default
---@field help string
---@field expected string what a valid value is, to follow "must be"
---@field accepts fun(value: any): boolean
---@field order number
---@field choices? table<string, boolean> the only values, if it is one of a few strings

local declared = 0

---@param default any
---@param help string
---@param expected string
---@param accepts fun(value: any): boolean
---@return striate.Option
function option.custom(default, help, expected, accepts)
  declared = declared + 1 -- a table forgets the order in which its options were written
  return {
    default = default,
    help = help,
    expected = expected,
    accepts = accepts,
    order = declared,
  }
end

---@param value any
---@return boolean
function option.is_finite(value)
  return type(value) == "number" and math.abs(value) < math.huge
end

---Whether a value is a whole number that a C `int` holds.
---@param value any
---@return boolean
function option.is_integer(value)
  return type(value) == "number" and value % 1 == 0 and math.abs(value) < 2 ^ 31
end

---@param value any
---@return boolean
function option.is_count(value)
  return option.is_integer(value) and value >= 1
end

---Whether a value is a table that is no object.
---@param value any
---@return boolean
function option.is_plain(value)
  return type(value) == "table" and getmetatable(value) == nil
end

---Whether a value is a plain list, of `length` items if that is given, that all pass `accepts`.
---@param value any
---@param accepts fun(item: any): boolean
---@param length? integer
---@return boolean
function option.is_list(value, accepts, length)
  if not option.is_plain(value) then
    return false
  end
  local count = 0
  for _ in pairs(value) do
    count = count + 1
    if value[count] == nil or not accepts(value[count]) then
      return false
    end
  end
  return count == (length or count)
end

local MOST_NESTED = 500

---Refuses a plain table that no recursion would get to the bottom of.
---@param value any
---@param depth? integer how many tables it lies within
function option.check_nesting(value, depth)
  if not option.is_plain(value) then
    return
  elseif depth == MOST_NESTED then
    errors.raise("a table contains itself, or has tables nested over %d deep", MOST_NESTED)
  end
  for _, item in pairs(value) do
    option.check_nesting(item, (depth or 0) + 1)
  end
end

---@param expected string
---@param accepts fun(value: any): boolean
---@return fun(default: any, help: string): striate.Option
local function kind(expected, accepts)
  return function(default, help)
    return option.custom(default, help, expected, accepts)
  end
end

option.number = kind("a finite number", option.is_finite)
option.integer = kind("a whole number", option.is_integer)
option.count = kind("a whole number of 1 or more", option.is_count)

option.flag = kind("true or false", function(value)
  return type(value) == "boolean"
end)

option.text = kind("a string", function(value)
  return type(value) == "string"
end)

---@return striate.Option
function option.seed()
  local help = "every random choice follows from it"
  return option.custom(1, help, "a whole number from 0 to 2^53", function(value)
    return type(value) == "number" and value % 1 == 0 and value >= 0 and value <= 2 ^ 53
  end)
end

---@param choices string[] the first is the default
---@param help string
---@return striate.Option
function option.choice(choices, help)
  local allowed = {}
  for _, choice in ipairs(choices) do
    allowed[choice] = true
  end
  local expected = ("'%s' or '%s'"):format(
    table.concat(choices, "', '", 1, #choices - 1),
    choices[#choices]
  )
  local declaration = option.custom(choices[1], help, expected, function(value)
    return allowed[value] == true
  end)
  declaration.choices = allowed
  return declaration
end

---@param options table<string, striate.Option>
---@return string[] names in the order of their declaration
function option.names(options)
  local names = {}
  for name in pairs(options) do
    names[#names + 1] = name
  end
  table.sort(names, function(a, b)
    return options[a].order < options[b].order
  end)
  return names
end

---A value as it would be written in a script.
---@param value any
---@return string
function option.format(value)
  if type(value) == "number" then
    return ("%.6g"):format(value)
  elseif type(value) == "string" then
    return ("%q"):format(value)
  elseif option.is_plain(value) then
    option.check_nesting(value)
    local items = {}
    for i, item in ipairs(value) do
      items[i] = option.format(item)
    end
    return "{" .. table.concat(items, ", ") .. "}"
  end
  return errors.describe(value)
end

---Plain tables are copied all the way down; objects are shared.
---@generic T
---@param value T
---@return T
function option.copy(value)
  if not option.is_plain(value) then
    return value
  end
  option.check_nesting(value)
  local copy = {}
  for key, item in pairs(value) do
    copy[key] = option.copy(item)
  end
  return copy
end

---@param owner string
---@param name string
---@param declaration striate.Option
---@param value any
local function refuse(owner, name, declaration, value)
  local shown = type(value) == "table" and option.format(value) or errors.describe(value)
  local advice = ""
  if declaration.default ~= nil then
    advice = ("; try %s = %s"):format(name, option.format(declaration.default))
  end
  errors.raise("%s: %s must be %s, not %s%s", owner, name, declaration.expected, shown, advice)
end

---Parts a table such as `{a, b, name = "x"}` into its list and its options.
---@param owner string the function or layer, for messages
---@param given any
---@return any[] list, table<string, any> options
function option.split(owner, given)
  if not (rawequal(given, nil) or option.is_plain(given)) then
    errors.raise("%s takes a table in braces, not %s", owner, errors.describe(given))
  end
  local list, options = {}, {}
  for key, value in pairs(given or {}) do
    if option.is_count(key) then
      list[key] = value
    else
      options[key] = value
    end
  end
  for i = 1, table.maxn(list) do
    if list[i] == nil then
      errors.raise("item %d of %s is nil", i, owner)
    end
  end
  return list, options
end

---Checks what a user gave against the declarations, and fills in the defaults.
---@param owner string the function or layer, for messages
---@param options table<string, striate.Option>
---@param given table?
---@return table<string, any>
function option.read(owner, options, given)
  if not (rawequal(given, nil) or option.is_plain(given)) then
    errors.raise("%s takes a table of options, not %s", owner, errors.describe(given))
  end
  option.check_nesting(given)
  local values = {}
  for name, value in pairs(given or {}) do
    if type(name) ~= "string" then
      errors.raise("%s takes options by name, but %s has none", owner, errors.describe(value))
    elseif not options[name] then
      local advice = errors.suggest(name, option.names(options))
      errors.raise("%s has no option '%s'; %s", owner, name, advice)
    elseif not options[name].accepts(value) then
      refuse(owner, name, options[name], value)
    end
    values[name] = option.copy(value)
  end
  for name, declaration in pairs(options) do
    if values[name] == nil then
      values[name] = option.copy(declaration.default)
    end
  end
  return values
end

return option
