---Finds the declaration behind a layer's constructor, and the options that a function declares.
local constructors = require "striate.layers"
local layer = require "striate.layer"
local option = require "striate.option"
local pairs = require "striate.pairs"
local source = require "striate.help.source"
local storage = require "striate.storage"

local declared = {}

-- What a function calls its table of options.
local PARAMETER_NAMES = { options = true, given = true }

-- These take the options of a file's format, which each format declares under this name.
local BY_FORMAT = { [storage.save] = "save_options", [storage.load] = "load_options" }
local FORMATS = { "npz", "mat", "csv" }

---@param value any
---@return striate.Declaration?
function declared.layer(value)
  for name, constructor in pairs(constructors) do
    if rawequal(constructor, value) then
      return layer.declarations[name]
    end
  end
  return layer.declared_by[value]
end

---@param value any
---@return boolean
local function is_options(value)
  if type(value) ~= "table" or next(value) == nil then
    return false
  end
  for _, item in next, value do
    if type(item) ~= "table" or not (rawget(item, "accepts") and rawget(item, "expected")) then
      return false
    end
  end
  return true
end

---What a function names from outside itself: its upvalues, and the fields that it takes from them.
---@param work function
---@return any[]
local function references(work)
  local found, code = {}, source.code(work)
  for i = 1, debug.getinfo(work, "u").nups do
    local name, value = debug.getupvalue(work, i)
    table.insert(found, value or false)
    if type(value) == "table" then
      for field in code:gmatch("%f[%w_]" .. name .. "%.([%w_]+)") do
        table.insert(found, rawget(value, field) or false)
      end
    end
  end
  return found
end

---The declared options that are the fewest calls away from a function. Of several in one table, it
---takes those whose key the function has as its first string.
---@param work function
---@return table<string, striate.Option>?
local function nearest_options(work)
  local queue, is_queued = { work }, { [work] = true }
  local key = source.code(work):match '"([%w_]+)"'
  for _, caller in ipairs(queue) do
    for _, value in ipairs(references(caller)) do
      if is_options(value) then
        return value
      elseif type(value) == "table" and is_options(rawget(value, key)) then
        return value[key]
      elseif type(value) == "function" and source.is_ours(value) and not is_queued[value] then
        queue[#queue + 1], is_queued[value] = value, true
      end
    end
  end
end

---@param field string
---@return table<string, striate.Option> options of all formats, each saying which it is for
local function formats_options(field)
  local options = {}
  for place, format in ipairs(FORMATS) do
    local own = require("striate.storage." .. format)[field] or {}
    for rank, name in ipairs(option.names(own)) do
      if options[name] then
        options[name].help = options[name].help:gsub(":", " and ." .. format .. ":", 1)
      else
        options[name] = option.copy(own[name])
        options[name].help = ("for .%s: %s"):format(format, own[name].help)
        options[name].order = place + rank / 100 -- the formats are loaded in no fixed order
      end
    end
  end
  return options
end

---@param work function
---@return table<string, striate.Option>? options
---@return integer? position of the argument that holds them
function declared.options(work)
  local declaration = declared.layer(work)
  if declaration then
    return declaration.options, 1
  end
  local position
  for i, name in ipairs(source.is_ours(work) and source.parameters(work) or {}) do
    position = PARAMETER_NAMES[name] and i or position
  end
  if BY_FORMAT[work] then
    return formats_options(BY_FORMAT[work]), position
  end
  return position and nearest_options(work), position
end

---The options that a function takes as its argument number `position`. One with overloads, such as
---`st.show(x, options)` beside `st.show(x, path, options)`, may take them anywhere but first.
---@param work function
---@param position integer
---@return table<string, striate.Option>?
function declared.options_at(work, position)
  local options, usual = declared.options(work)
  local fits = position == usual or (position > 1 and #source.own_comment(work).overloads > 0)
  return fits and options or nil
end

return declared
