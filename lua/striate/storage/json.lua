---JSON that keeps every bit of a number. lua-cjson reads it, but writes only 14 digits.
local cjson = require "cjson"
local errors = require "striate.errors"
local pairs = require "striate.pairs"

local DEEPEST = 1000

local json = {}

---@param text string
---@return string
local function quote(text)
  return (cjson.encode(text):gsub("\\/", "/"))
end

---@param value any
---@param indent string
---@return string
local function encode(value, indent)
  if type(value) == "number" then
    return ("%.17g"):format(value)
  elseif type(value) == "string" then
    return quote(value)
  elseif type(value) == "boolean" then
    return tostring(value)
  end

  local keys, is_flat = {}, true
  for key, item in pairs(value) do
    keys[#keys + 1] = key
    is_flat = is_flat and type(item) ~= "table"
  end
  table.sort(keys)
  local is_list, inner, items = #value > 0, indent .. "  ", {}
  for i, key in ipairs(keys) do
    items[i] = (is_list and "" or quote(key) .. ": ") .. encode(value[key], inner)
  end
  local body = is_flat and table.concat(items, ", ")
    or ("\n%s%s\n%s"):format(inner, table.concat(items, ",\n" .. inner), indent)
  return (is_list and "[%s]" or "{%s}"):format(body)
end

---Indented text with sorted keys, so that equal values give equal text.
---@param value any finite numbers, strings and booleans, in lists or in tables with string keys
---@return string
function json.encode(value)
  return encode(value, "") .. "\n"
end

---@param name string for the message
---@param text string
---@return any
function json.decode(name, text)
  local parser = cjson.new() -- only this makes it look at the locale's decimal mark again
  parser.decode_invalid_numbers(false)
  parser.decode_max_depth(DEEPEST)
  local succeeded, value = pcall(parser.decode, text)
  if not succeeded then
    errors.raise("%s is not valid JSON (%s)", name, value)
  end
  return value
end

return json
