---Writes the declared options as annotations for lua-language-server. The build runs it:
---
---    striate scripts/packaging/annotate.lua FILE
local Tensor = require "striate.tensor"
local catalog = require "striate.help.catalog"
local declared = require "striate.help.declared"
local ffi = require "ffi"
local option = require "striate.option"
local output = require "striate.storage.output"
local source = require "striate.help.source"

local HEAD = [[
---@meta striate
-- For editors only. Written by the build, from the declarations.

---No value is of this type, so an editor marks an option that is not declared.
---@class striate.NoSuchOption

---@class striate.NoOtherOptions
---@field [string] striate.NoSuchOption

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
  { "striate.Tensor", Tensor.wrap(ffi.new "st_tensor *") },
}

---@param name string
---@param item striate.Option
---@return string
local function type_of(name, item)
  local types = {}
  for word in item.expected:gmatch "'(.-)'" do
    types[#types + 1] = item.accepts(word) and ("%q"):format(word) or nil
  end
  for _, sample in ipairs(SAMPLES) do
    types[#types + 1] = item.accepts(sample[2]) and sample[1] or nil
  end
  assert(#types > 0, ("no sample suits the option '%s'; add one"):format(name))
  return (table.concat(types, "|"):gsub("true|false", "boolean"))
end

---@param name string
---@param item striate.Option
---@param kind string
---@return string
local function field(name, item, kind)
  local default = item.default == nil and "" or "; default " .. option.format(item.default)
  return ("---@field %s? %s # %s%s"):format(name, kind, item.help, default)
end

---@param declaration striate.Declaration
---@return string
local function constructor(declaration)
  local name = declaration.type
  local class = ("striate.%sOptions"):format(name)
  local lines = { "---@class " .. class }
  for _, key in ipairs(option.names(declaration.options)) do
    local item = declaration.options[key]
    lines[#lines + 1] = field(key, item, type_of(key, item))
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

---A class for the options of a function whose own annotation says only `table`.
---@param class string
---@param options table<string, striate.Option>
---@return string
local function class_of_options(class, options)
  local lines = { "---@class " .. class }
  for _, key in ipairs(option.names(options)) do
    local item = options[key]
    lines[#lines + 1] = field(key, item, item.choices and type_of(key, item) or "any")
  end
  return table.concat(lines, "\n") .. "\n\n"
end

---A function's comment, in which its options admit no other names.
---@param entry striate.Entry
---@return striate.Comment comment, string classes that it needs
local function strict_comment(entry)
  local comment, classes = source.comment(entry.value, entry.key), ""
  local options, position = declared.options(entry.value)
  local name = source.parameters(entry.value)[position]
  for _, parameter in ipairs(comment.param) do
    if parameter.name == name then
      local kind, mark = parameter.type:match "^(.-)(%??)$"
      if kind == "table" then
        kind = ("striate.options.%s"):format(entry.name:gsub(":", "."))
        classes = class_of_options(kind, options --[[@as table]])
      end
      kind = kind .. "|striate.NoOtherOptions"
      parameter.type = kind .. mark
      for i, overload in ipairs(comment.overloads) do
        comment.overloads[i] = overload:gsub("options: table", "options: " .. kind)
      end
    end
  end
  return comment, classes
end

---@param entry striate.Entry
---@return string
local function strict_function(entry)
  local comment, classes = strict_comment(entry)
  local lines = { classes .. "---" .. comment.text }
  for _, item in ipairs(comment.param) do
    lines[#lines + 1] = ("---@param %s %s %s"):format(item.name, item.type, item.help)
  end
  for _, item in ipairs(comment.result) do
    lines[#lines + 1] = ("---@return %s %s %s"):format(item.type, item.name, item.help)
  end
  for _, overload in ipairs(comment.overloads) do
    lines[#lines + 1] = "---@overload " .. overload
  end
  local parameters = table.concat(source.parameters(entry.value), ", ")
  lines[#lines + 1] = ("function %s(%s) end\n"):format(entry.name, parameters)
  return table.concat(lines, "\n")
end

---A field of a class overrides the method of its name, where a second function would only add a form.
---@param entry striate.Entry
---@param class striate.PublicClass
---@return string
local function strict_method(entry, class)
  local comment, classes = strict_comment(entry)
  local parameters, results = { "self: " .. class.type }, {}
  for _, item in ipairs(comment.param) do
    parameters[#parameters + 1] = item.name ~= "self" and item.name .. ": " .. item.type or nil
  end
  for i, item in ipairs(comment.result) do
    results[i] = item.type:find "|" and "any" or item.type -- the arguments decide, as for `t:sum`
  end
  local kind = ("fun(%s): %s"):format(table.concat(parameters, ", "), table.concat(results, ", "))
  local format = "%s---@class %s\n---%s\n---@field %s %s\n"
  return format:format(classes, class.type, comment.text, entry.key, kind)
end

---@param entry striate.Entry
---@return boolean
local function has_options(entry)
  return type(entry.value) == "function" and declared.options(entry.value) ~= nil
end

---@param entry striate.Entry
---@return string
local function definition(entry)
  local kind = catalog.kind(entry)
  if kind == "layer" then
    return constructor(assert(declared.layer(entry.value)))
  elseif kind == "module" then
    return ("---%s\n%s = {}"):format(source.heading(entry.value), entry.name)
  elseif has_options(entry) then
    return strict_function(entry)
  end
  return ("%s = annotated%s"):format(entry.name, entry.name:sub(#"st" + 1))
end

local parts = {}
for _, entry in ipairs(catalog.entries()) do
  parts[#parts + 1] = entry.name:find "^st%." and definition(entry) .. "\n" or nil
end
for _, class in ipairs(catalog.CLASSES) do
  for _, entry in ipairs(catalog.methods(class)) do
    parts[#parts + 1] = has_options(entry) and strict_method(entry, class) or nil
  end
end
output.write(arg[1], ("%s\n%s\nreturn st\n"):format(HEAD, table.concat(parts, "\n")))
