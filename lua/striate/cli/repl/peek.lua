---Finds what an expression stands for without running any of the user's code.
local catalog = require "striate.help.catalog"
local declared = require "striate.help.declared"
local layer = require "striate.layer"
local source = require "striate.help.source"
local tokens = require "striate.cli.repl.tokens"
local types = require "striate.help.types"

local peek = {}

local MOST_ANCESTORS = 20 -- metatables may form a ring

---A value if it is a table, and the tables that it inherits from.
---@param value any
---@return table[] tables, function? lookup the `__index` that ends the chain
local function lineage(value)
  local tables = {}
  for _ = 1, MOST_ANCESTORS do
    tables[#tables + 1] = type(value) == "table" and value or nil
    local class = debug.getmetatable(value)
    value = class and rawget(class, "__index")
    if type(value) ~= "table" then
      return tables, type(value) == "function" and value or nil
    end
  end
  return tables
end

---@param value any
---@param key any
---@return any
local function member(value, key)
  local tables, lookup = lineage(value)
  for _, holder in ipairs(tables) do
    if rawget(holder, key) ~= nil then
      return rawget(holder, key)
    end
  end
  if lookup and source.is_ours(lookup) then
    local succeeded, found = pcall(lookup, tables[#tables] or value, key)
    return succeeded and found or nil
  end
end

---What may follow a value and a dot, by name. Of Striate's objects, only the public parts.
---@param value any
---@return table<string, any>
function peek.members(value)
  local members, class = {}, catalog.class_of(value)
  if class then
    for _, name in ipairs(catalog.fields(class, value)) do
      members[name] = rawequal(value, class.methods) or member(value, name)
    end
    for _, entry in ipairs(catalog.methods(class)) do
      members[entry.key] = entry.value
    end
    return members
  end
  for _, holder in ipairs((lineage(value))) do
    for key, item in next, holder do
      if type(key) == "string" and key:find "^[%a_][%w_]*$" and members[key] == nil then
        members[key] = item
      end
    end
  end
  return members
end

---The methods of the object that a function is declared to give.
---@param value any
---@return table?
local function class_given_by(value)
  if declared.layer(value) then
    return layer.class
  elseif type(value) == "function" then
    local result = source.own_comment(value).result[1]
    local class = result and types.public_class(result.type:match "^[^|?]*")
    return class and class.methods
  end
end

---The value of the expression that ends at token `last`. A call is never made: the class that it is
---declared to give stands in for its result.
---@param scope striate.Scope
---@param list striate.Token[]
---@param last integer
---@return any
function peek.value(scope, list, last)
  local token, before = list[last], list[last - 1] or {}
  if not token then
    return nil
  elseif token.kind == "name" then
    if tokens.is_member(list, last) then
      return member(peek.value(scope, list, last - 2), token.text)
    end
    return scope:get(token.text)
  elseif token.kind == "string" then
    return class_given_by(peek.value(scope, list, last - 1))
  elseif not token.text:find "^[])}]$" then
    return nil
  end
  local opener = tokens.enclosing(list, last - 1)
  local outer = opener and peek.value(scope, list, opener - 1)
  if token.text ~= "]" then
    return class_given_by(outer)
  elseif opener ~= last - 2 then
    return nil
  end
  local is_literal = before.kind == "string" or before.kind == "number"
  return member(outer, is_literal and tokens.literal(before.text) or scope:get(before.text))
end

return peek
