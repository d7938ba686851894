---Writes the layers' declarations as annotations for lua-language-server. The build runs it:
---
---    striate scripts/packaging/annotate.lua FILE
local layer = require "striate.layer"
local option = require "striate.option"
local output = require "striate.storage.output"
local st = require "striate"

local HEAD = [[
---@meta striate
-- For editors only. Written by the build, from the layers' declarations.

---No value is of this type, so an editor marks an option that a layer does not have.
---@class striate.NoSuchOption

local annotated = require "striate.init"

---@class striate
local st = {}
]]

---What these take in their braces besides options.
local ITEMS = { Branch = "striate.Layer|striate.Layer[]", Lambda = "function" }

---An option is declared by a check and not by a type, so its types are those of the samples that
---it accepts.
local SAMPLES = {
  { "number", 1 },
  { "true", true },
  { "false", false },
  { "string", "any text" },
  { "number[]", { 1, 1 } },
  { "number[][]", { { 1, 1 } } },
  { "striate.Tensor", setmetatable({}, require "striate.tensor") },
}

---@param name string
---@param declared striate.Option
---@return string
local function type_of(name, declared)
  local types = {}
  for word in declared.expected:gmatch "'(.-)'" do
    types[#types + 1] = declared.accepts(word) and ("%q"):format(word) or nil
  end
  for _, sample in ipairs(SAMPLES) do
    types[#types + 1] = declared.accepts(sample[2]) and sample[1] or nil
  end
  assert(#types > 0, ("no sample suits the option '%s'; add one"):format(name))
  return (table.concat(types, "|"):gsub("true|false", "boolean"))
end

---@param name string
---@param declared striate.Option
---@return string
local function field(name, declared)
  local default = declared.default == nil and "" or "; default " .. option.format(declared.default)
  return ("---@field %s? %s # %s%s"):format(name, type_of(name, declared), declared.help, default)
end

---@param declaration striate.Declaration
---@return string
local function constructor(declaration)
  local name = declaration.type
  local class = ("striate.%sOptions"):format(name)
  local lines = { "---@class " .. class }
  for _, key in ipairs(option.names(declaration.options)) do
    lines[#lines + 1] = field(key, declaration.options[key])
  end
  if ITEMS[name] then
    lines[#lines + 1] = "---@field [integer] " .. ITEMS[name]
  end
  lines[#lines + 1] = "---@field [string] striate.NoSuchOption\n"
  lines[#lines + 1] = "---" .. declaration.help:gsub("\n", "\n---")
  lines[#lines + 1] = "---@param options? " .. class .. (name == "Lambda" and "|function" or "")
  lines[#lines + 1] = "---@return striate.Layer"
  lines[#lines + 1] = ("function st.%s(options) end\n"):format(name)
  return table.concat(lines, "\n")
end

local parts = {}
for name in pairs(st) do
  local declaration = layer.declarations[name]
  local borrowed = ("st.%s = annotated.%s"):format(name, name)
  parts[#parts + 1] = declaration and constructor(declaration) or borrowed
end
table.sort(parts)
output.write(arg[1], ("%s\n%s\nreturn st\n"):format(HEAD, table.concat(parts, "\n")))
