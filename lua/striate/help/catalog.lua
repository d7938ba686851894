---The public names: all that `st` holds, and the methods of the objects that it makes.
local declared = require "striate.help.declared"
local keys = require "striate.keys"
local layer = require "striate.layer"
local pairs = require "striate.pairs"
local source = require "striate.help.source"
local st = require "striate"

local catalog = {}

---@class striate.Entry
---@field name string such as "st.eval.splits" or "model:fit"
---@field key string its last part
---@field value any

---@class striate.PublicClass
---@field noun string
---@field variable string what the manual calls one
---@field type string in annotations
---@field methods table
---@field fields string[] the public ones
---@field help string

---@type striate.PublicClass[]
catalog.CLASSES = {
  {
    noun = "tensor",
    variable = "t",
    type = "striate.Tensor",
    methods = require "striate.tensor",
    fields = {},
    help = "An array of float32. `t[i]` is a view of a slice, or a number if `t` has one dimension."
      .. " `#t` is the length of the first. `+ - * / % ^` work on each value, and broadcast.",
  },
  {
    noun = "map",
    variable = "map",
    type = "striate.Map",
    methods = require "striate.map",
    fields = { "eyes", "levels", "features" },
    help = "What a layer gives for one image or pair: for each eye, a pyramid of levels.",
  },
  {
    noun = "dataset",
    variable = "data",
    type = "striate.Dataset",
    methods = require "striate.dataset.class",
    fields = { "size", "eyes", "names", "labels" },
    help = "Numbered images or pairs, which are decoded only when they are read.",
  },
  {
    noun = "model",
    variable = "model",
    type = "striate.Model",
    methods = require "striate.model",
    fields = { "layers", "device", "eyes" },
    help = "Layers in a row, fitted and run together. `st.model` and `st.presets` make one.",
  },
  {
    noun = "layer",
    variable = "layer",
    type = "striate.Layer",
    methods = layer.class,
    fields = { "name", "options", "learned" },
    help = "One step of a model. Its options and what it has learned read as fields, and"
      .. " `layer(image)` runs it alone.",
  },
  {
    noun = "classifier",
    variable = "rls",
    type = "striate.RLS",
    methods = getmetatable(st.RLS()),
    fields = { "classes", "lambda", "weights", "bias" },
    help = "What `st.RLS{}` makes. `fit` sets its fields.",
  },
  {
    noun = "shards",
    variable = "shards",
    type = "striate.Shards",
    methods = require "striate.shards",
    fields = { "folder", "size", "columns", "names", "labels" },
    help = "Rows in a folder of files, which are read only when they are asked for.",
  },
}

---@param value any an object, or the table of a class's methods
---@return striate.PublicClass?
function catalog.class_of(value)
  for _, class in ipairs(catalog.CLASSES) do
    if rawequal(value, class.methods) or rawequal(debug.getmetatable(value), class.methods) then
      return class
    end
  end
end

---The public fields of an object, which for a layer include its options and what it has learned.
---@param class striate.PublicClass
---@param object table
---@return string[]
function catalog.fields(class, object)
  local names = { unpack(class.fields) }
  for _, holder in ipairs(layer.is(object) and { object.options, object.learned } or {}) do
    for name in pairs(holder) do
      table.insert(names, name)
    end
  end
  return names
end

---What a table holds under names that do not start with an underscore, in their order.
---@param holder table
---@param prefix string
---@return striate.Entry[]
function catalog.contents(holder, prefix)
  local entries = {}
  for _, key in ipairs(keys.names(holder)) do
    if key:find "^%a" then
      table.insert(entries, { name = prefix .. key, key = key, value = holder[key] })
    end
  end
  return entries
end

---@type table<striate.PublicClass, striate.Entry[]>
local methods_of = {}

---The functions of a class that take `self`, unless they are marked `@internal`.
---@param class striate.PublicClass
---@return striate.Entry[]
function catalog.methods(class)
  if not methods_of[class] then
    local methods = {}
    for _, entry in ipairs(catalog.contents(class.methods, class.variable .. ":")) do
      local is_method = type(entry.value) == "function" and debug.getlocal(entry.value, 1) == "self"
      if is_method and not source.own_comment(entry.value).is_internal then
        table.insert(methods, entry)
      end
    end
    methods_of[class] = methods
  end
  return methods_of[class]
end

---Every public name: layers, functions, modules with their contents, and methods.
---@return striate.Entry[]
function catalog.entries()
  local entries, is_seen = {}, { [st] = true }
  local function add(holder, prefix)
    for _, entry in ipairs(catalog.contents(holder, prefix)) do
      table.insert(entries, entry)
      if type(entry.value) == "table" and not is_seen[entry.value] then
        is_seen[entry.value] = true
        add(entry.value, entry.name .. ".")
      end
    end
  end
  add(st, "st.")
  for _, class in ipairs(catalog.CLASSES) do
    for _, entry in ipairs(catalog.methods(class)) do
      table.insert(entries, entry)
    end
  end
  return entries
end

---@param value any
---@return striate.Entry?
function catalog.entry_of(value)
  for _, entry in ipairs(catalog.entries()) do
    if rawequal(entry.value, value) then
      return entry
    end
  end
end

---What a name stands for with no variable to go by: "model.fit", "tensor", "eval.splits" or "S1".
---@param name string
---@return any value nil unless there is just one
function catalog.find(name)
  local wanted = name:gsub(":", ".")
  for _, class in ipairs(catalog.CLASSES) do
    wanted = wanted:gsub("^" .. class.noun .. "%.", class.variable .. ".")
    if name == class.noun or name == class.variable then
      return class.methods
    end
  end
  local matches = {}
  for _, entry in ipairs(catalog.entries()) do
    local full = entry.name:gsub(":", ".")
    if full == wanted or full == "st." .. wanted or full == "st." .. name then
      return entry.value
    end
    matches[#matches + 1] = entry.key == name and entry.value or nil
  end
  return #matches == 1 and matches[1] or layer.constructors[name]
end

---@param entry striate.Entry
---@return "layer"|"function"|"module"|"value"
function catalog.kind(entry)
  if type(entry.value) == "function" then
    return declared.layer(entry.value) and "layer" or "function"
  end
  return type(entry.value) == "table" and "module" or "value"
end

return catalog
