---The names of a figure's parts.
local Tensor = require "striate.tensor"
local errors = require "striate.errors"
local keys = require "striate.keys"
local option = require "striate.option"
local pairs = require "striate.pairs"

local labels = {}

---@param value any
---@return boolean
function labels.is(value)
  return type(value) == "string" or option.is_finite(value)
end

---@param help string
---@return striate.Option
function labels.option(help)
  return option.custom(nil, help, "a list of strings or numbers", function(value)
    return option.is_list(value, labels.is)
      or (Tensor.is(value) and value:dims() == 1 and value:isfinite():all())
  end)
end

---@param options table<string, any>
---@param name string of the option
---@param count integer
---@param things string what is named, in the plural
---@return striate.Label[]? list of `count` names, if the option was given
function labels.read(options, name, count, things)
  local list = Tensor.is(options[name]) and options[name]:totable() or options[name]
  if list and #list ~= count then
    errors.raise("there are %d %s, but %s names %d", count, things, name, #list)
  end
  return list
end

---The numbers of the items that have each label, in the order in which the labels first come.
---@param list striate.Label[]
---@return integer[][]
function labels.groups(list)
  local groups, group_of = {}, {}
  for i, label in ipairs(list) do
    if not group_of[label] then
      group_of[label] = {}
      groups[#groups + 1] = group_of[label]
    end
    table.insert(group_of[label], i)
  end
  return groups
end

---The keys of a table of named things, in order; nil if it is anything else.
---@param value any
---@return string[]?
function labels.keys(value)
  if type(value) ~= "table" or next(value) == nil then
    return nil
  end
  for key in pairs(value) do
    if type(key) ~= "string" then
      return nil
    end
  end
  return keys.names(value)
end

return labels
