---What you need to write full layers of your own.
local ICA = require "striate.layers.ica"
local Map = require "striate.map"
local Tensor = require "striate.tensor"
local checked = require "striate.layers.checked"
local errors = require "striate.errors"
local layer = require "striate.layer"
local option = require "striate.option"
local pairs = require "striate.pairs"

local custom = {}

---@param help string
---@return striate.Option
local function function_option(help)
  return option.custom(nil, help, "a function", function(value)
    return type(value) == "function"
  end)
end

local DEFINE_OPTIONS = {
  name = option.text(nil, "the layer's type, under which it is saved"),
  help = option.text("A layer of your own.", "one sentence on what it does"),
  options = option.custom({}, "defaults by name", "a table such as {size = 5}", function(value)
    return type(value) == "table" and getmetatable(value) == nil
  end),
  input = option.choice({ "map", "vector" }, "what it takes"),
  output = option.choice({ "map", "vector" }, "what a layer that takes a map gives"),
  fit = function_option "gives a table of what the layer keeps",
  forward = function_option "gives the layer's output",
}

---@param value any
---@return boolean
local function is_data(value)
  local kind = type(value)
  return option.is_finite(value)
    or kind == "string"
    or kind == "boolean"
    or option.is_list(value, is_data)
end

---An option takes values of its default's kind.
---@param name any
---@param default any
---@return striate.Option
local function declare_option(name, default)
  if type(name) ~= "string" or not name:match "^[%a_][%w_]*$" or layer.is_reserved(name) then
    errors.raise("an option cannot be named %s; use another name", errors.describe(name))
  elseif not is_data(default) then
    local allowed = "a number, a string, a boolean or a list of them"
    errors.raise("the default of %s must be %s, not %s", name, allowed, errors.describe(default))
  end
  local kind = type(default)
  local expected = { number = "a finite number", boolean = "true or false", table = "a list" }
  return option.custom(default, "", expected[kind] or "a string", function(value)
    return type(value) == kind and is_data(value)
  end)
end

local SAMPLE_OPTIONS = {
  count = option.count(1000, "how many patches"),
  size = option.count(1, "their width, in cells"),
  threshold = option.number(nil, "a patch needs a quarter of its places above this"),
  sources = option.flag(false, "also list where they came from"),
}

---@class striate.TrainingMaps
---@field sample fun(options?: striate.Sampling): striate.Tensor, striate.Tensor?, striate.PatchSource[]?
---@field maps fun(): fun(): integer?, striate.Map

---Both work with a dot or a colon.
---@param input striate.MapInput
---@return striate.TrainingMaps
local function training_maps(input)
  local offered = { maps = input.maps }
  function offered.sample(first, second)
    return input.sample(option.read("sample", SAMPLE_OPTIONS, first == offered and second or first))
  end
  return offered
end

---@param definition table
---@return fun(self: striate.Layer, input: any, context: striate.FitContext): table
local function checked_fit(definition)
  return function(self, input, context)
    local given = definition.input == "map" and training_maps(input) or input:clone()
    local result = errors.call_users_code(definition.fit, self, given, context)
    return checked.learned(definition.fit, result, function(name)
      return layer.is_reserved(name) or self.options[name] ~= nil
    end)
  end
end

---The input is a copy, as other branches and `model:forward` hold on to it.
---@param work function
---@param check fun(work: function, result: any, input: any): any
---@return function
local function checked_forward(work, check)
  return function(self, input)
    return check(work, errors.call_users_code(work, self, input:clone()), input)
  end
end

---@class striate.Definition
---@field name string
---@field help? string
---@field options? table<string, any> defaults by name
---@field input? "map"|"vector"
---@field output? "map"|"vector"
---@field fit? fun(self: striate.Layer, input: any, context: striate.FitContext): table
---@field forward fun(self: striate.Layer, input: any): any

---Makes a new type of layer. A later definition of the same name replaces it.
---@param given striate.Definition
---@return fun(options?: table): striate.Layer constructor
function custom.define(given)
  local definition = option.read("layer.define", DEFINE_OPTIONS, given)
  local name, known = definition.name, layer.declarations[definition.name]
  if not name or not name:match "^[%a_][%w_]*$" or not definition.forward then
    errors.raise "layer.define needs a name of letters and digits, and a function forward"
  elseif known and not known.is_users then
    errors.raise("layer.define: Striate has its own %s; use another name", name)
  elseif definition.input == "vector" and given.output == "map" then
    errors.raise "layer.define: a layer that takes vectors cannot give a map"
  end
  ---@type striate.Declaration
  local declaration = {
    type = name,
    help = definition.help,
    input = definition.input,
    output = definition.input == "vector" and "vector" or definition.output,
    options = {},
    fit = definition.fit and checked_fit(definition),
    is_users = true,
  }
  local names = {}
  for key in pairs(definition.options) do
    names[#names + 1] = key
  end
  table.sort(names, function(a, b)
    return tostring(a) < tostring(b)
  end)
  for _, key in ipairs(names) do
    declaration.options[key] = errors.about(name, declare_option, key, definition.options[key])
  end
  if definition.input == "vector" then
    declaration.apply = checked_forward(definition.forward, checked.rows)
  else
    declaration.forward = checked_forward(definition.forward, checked[declaration.output])
  end
  return layer.declare(declaration)
end

---A bank is costly to prepare, and a layer uses the same one on every image.
---@type table<striate.Tensor, striate.Layer>
local banks = setmetatable({}, { __mode = "k" })

---The signed response of each filter to each patch that lies wholly inside the input.
---@param input striate.Map|striate.Tensor a map, or features x rows x columns
---@param filters striate.Tensor count x features x size x size
---@return striate.Map|striate.Tensor responses of the same kind as the input
function custom.correlate(input, filters)
  Tensor.check(filters, "correlate's filters")
  if not (banks[filters] and banks[filters].weights:equal(filters)) then
    banks[filters] = ICA { weights = filters, rectify = false, name = "correlate" }
  end
  local responses = banks[filters](input)
  return Map.is(input) and responses or responses:activity(1)
end

return custom
