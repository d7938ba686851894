---Layers: one declaration gives a constructor, its checks, its printing and what is saved.
local Tensor = require "striate.tensor"
local errors = require "striate.errors"
local option = require "striate.option"
local pairs = require "striate.pairs"
local runtime = require "striate.runtime"

local layer = {}

---What a learning layer is told besides its input.
---@class striate.FitContext
---@field seed integer
---@field stream integer tells apart the layers that share the seed
---@field device striate.Device

---What earlier layers hand down to later ones, besides their output.
---@class striate.Flow
---@field range? number|number[] that of the last disparity layer
---@field dictionary? striate.Layer the S2 whose features these are

---@class striate.Sampling
---@field count integer
---@field size integer
---@field threshold? number a patch needs a quarter of its places above this
---@field sources? boolean whether to list where the patches came from

---The input of a learning map layer: what the layers before it make of the data.
---@class striate.MapInput
---@field flow striate.Flow
---@field sample fun(sampling: striate.Sampling): striate.Tensor, striate.Tensor?, striate.PatchSource[]?
---@field maps fun(): fun(): integer?, striate.Map

---A map layer has `build`, `forward` or branches, and a vector layer has `apply` or branches.
---@class striate.Declaration
---@field type string
---@field help string
---@field input "map"|"vector"
---@field output "map"|"vector"
---@field options table<string, striate.Option>
---@field arrays? string[] options that take ready-made tensors in place of fitting
---@field learns? string[] the learned tensors that it cannot run without
---@field check? fun(layer: striate.Layer, given: table) refuses or completes a new layer's options
---@field inherit? fun(layer: striate.Layer, flow: striate.Flow) takes defaults from the layers before it
---@field build? fun(layer: striate.Layer): ffi.cdata* its `st_layer`, fitted or not
---@field forward? fun(layer: striate.Layer, map: striate.Map): striate.Map|striate.Tensor
---@field apply? fun(layer: striate.Layer, rows: striate.Tensor): striate.Tensor
---@field fit? fun(layer: striate.Layer, input: any, context: striate.FitContext): table, striate.Tensor? gives what is learned, as tensors and plain data by name; a vector layer may add its output
---@field fits_if? fun(layer: striate.Layer): boolean for a layer that learns only with some options
---@field reach? fun(layer: striate.Layer, spacing: number, own_spacing: number): number, number base pixels that a unit sees before and after itself, on an input level of `spacing`
---@field follows_dictionary? boolean whether what it learns belongs to the S2 before it, and so is never frozen
---@field keeps_levels? boolean whether `forward` gives levels of its input's sizes
---@field is_users? boolean whether it came from `st.layer.define`

---Options and what was learned read as fields: `layer.size`, `layer.activity`.
---@class striate.Layer
---@field declaration striate.Declaration
---@field name string what the model calls this stage
---@field label string starts messages, such as "S2 (layer 5)"
---@field options table<string, any>
---@field learned table<string, any>? nil until fitted
---@field is_frozen boolean whether `fit` leaves it as it is
---@field inherited string? the option that the user left to the layers before it
---@field stream integer? its number among the learning layers of its model
---@field branches striate.Layer[][]? the chains of a Branch
---@field [string] any
local Layer = { __name = "layer" }

layer.class = Layer

---Constructors by type.
---@type table<string, fun(options?: table): striate.Layer>
layer.constructors = {}

---@type table<string, striate.Declaration>
layer.declarations = {}

---Unlike `declarations`, this also knows a constructor whose type has been defined anew.
---@type table<function, striate.Declaration>
layer.declared_by = setmetatable({}, { __mode = "k" })

---@param key string
---@return any
function Layer:__index(key)
  local learned = rawget(self, "learned")
  if Layer[key] ~= nil then
    return Layer[key]
  elseif learned and learned[key] ~= nil then
    return learned[key]
  end
  return self.options[key]
end

---@param key string
function Layer:__newindex(key)
  errors.raise("a layer cannot be changed; make a new %s with the %s you want", self.type, key)
end

---A copy with some fields replaced. Layers never change, so the rest is shared.
---@param changes table<string, any>
---@return striate.Layer
---@internal
function Layer:with(changes)
  local copy = {}
  for key, value in pairs(self) do
    copy[key] = value
  end
  for key, value in pairs(changes) do
    copy[key] = value
  end
  copy.options = option.copy(copy.options)
  return setmetatable(copy, Layer)
end

---A copy of a Branch with `change` made to each layer within; any other layer as it is.
---@param change fun(inner: striate.Layer): striate.Layer
---@return striate.Layer
---@internal
function Layer:with_each_inner(change)
  local branches = option.copy(self.branches or {})
  if #branches == 0 then
    return self
  end
  for _, layers in ipairs(branches) do
    for i, inner in ipairs(layers) do
      layers[i] = change(inner)
    end
  end
  return self:with { branches = branches }
end

---What a layer has learned, and its branches, with `change` made to each tensor and layer in them.
---@param item striate.Layer
---@param change fun(part: any): any
---@return table changes for `Layer:with`
local function changed_parts(item, change)
  local function visit(value)
    if Tensor.is(value) or layer.is(value) then
      return change(value)
    elseif type(value) ~= "table" then
      return value
    end
    local changed = {}
    for key, part in pairs(value) do
      changed[key] = visit(part)
    end
    return changed
  end
  return visit { learned = item.learned, branches = item.branches }
end

---@param value any what a method was called on
local function check_self(value)
  if not layer.is(value) then
    errors.raise "a layer's methods are called with a colon, as in layer:frozen()"
  end
end

---The layer with its learned tensors on `device`.
---@param device striate.Device
---@return striate.Layer
function Layer:to(device)
  check_self(self)
  runtime.device_code(device) -- a layer with no tensors would take any name
  local is_there = true
  local changes = changed_parts(self, function(part)
    local moved = part:to(device)
    is_there = is_there and rawequal(moved, part)
    return moved
  end)
  return is_there and self or self:with(changes)
end

---A copy that shares no tensor.
---@return striate.Layer
function Layer:clone()
  check_self(self)
  return self:with(changed_parts(self, function(part)
    return part:clone()
  end))
end

---Whether the layer, with its options, has anything to learn.
---@return boolean
---@internal
function Layer:is_learner()
  local declaration = self.declaration
  return declaration.fit ~= nil and (not declaration.fits_if or declaration.fits_if(self))
end

---The layer itself or one within it, if that still has to be fitted before it can run.
---@return striate.Layer?
---@internal
function Layer:unfitted_part()
  for _, layers in ipairs(self.branches or {}) do
    for _, inner in ipairs(layers) do
      local found = inner:unfitted_part()
      if found then
        return found
      end
    end
  end
  return self:is_learner() and self.learned == nil and self or nil
end

---A copy that keeps what it has learned, whatever its model is fitted on.
---@return striate.Layer
function Layer:frozen()
  check_self(self)
  local unfitted = self:unfitted_part()
  if unfitted then
    local advice = "fit a model with it, and take model:layer(name):frozen()"
    errors.raise("%s has learned nothing to keep; %s", unfitted.label, advice)
  end
  local keeps = self.is_frozen or (self.learned ~= nil and not self.declaration.follows_dictionary)
  return self:with_each_inner(Layer.frozen):with { is_frozen = keeps }
end

---The layer as it was before fitting, unless it is frozen.
---@return striate.Layer
---@internal
function Layer:forgotten()
  if self.is_frozen or not self.learned then
    return self:with_each_inner(Layer.forgotten)
  end
  return rawset(self:with {}, "learned", nil)
end

---@type table<striate.Layer, ffi.cdata*>
local built = setmetatable({}, { __mode = "k" })

---The engine's `st_layer`, which all chains that have this layer share.
---@return ffi.cdata*
---@internal
function Layer:engine_layer()
  built[self] = built[self] or self.declaration.build(self)
  return built[self]
end

---@return string
function Layer:__tostring()
  local settings = {}
  if self.name ~= self.type then
    settings[1] = "name=" .. option.format(self.name)
  end
  for _, name in ipairs(option.names(self.declaration.options)) do
    if self.options[name] ~= nil then
      settings[#settings + 1] = name .. "=" .. option.format(self.options[name])
    end
  end
  return ("%s{%s}"):format(self.type, table.concat(settings, ", "))
end

---Runs the layer on its own: on an image, a pair or a map, or on rows.
---@param ... any
---@return any
function Layer:__call(...)
  -- Required late, because running a layer takes the modules that are built on this one.
  return require "striate.model.lone_layer"(self, ...)
end

---For a declaration's `inherit`. An option that was left out follows the layers before it wherever
---the layer is put, and keeps its last value where they hand none down.
---@param item striate.Layer
---@param name string
---@param handed_down any
---@param default any
function layer.inherit(item, name, handed_down, default)
  if item.options[name] == nil or item.inherited == name then
    item.options[name] = handed_down or item.options[name] or default
    rawset(item, "inherited", name)
  end
end

---Whether a layer's own field or method would hide an option or a learned value of this name.
---@param name string
---@return boolean
function layer.is_reserved(name)
  local fields = " declaration type name label options learned is_frozen stream branches "
  return Layer[name] ~= nil or fields:find(" " .. name .. " ", 1, true) ~= nil
end

---@param value any
---@return boolean
function layer.is(value)
  return getmetatable(value) == Layer
end

---Refuses all but a plain list of layers, which may be empty.
---@param given any
---@param owner string such as "the model"
function layer.check_list(given, owner)
  if type(given) ~= "table" or getmetatable(given) ~= nil then
    local example = "{st.Pyramid{}, st.S1{}}"
    errors.raise(
      "%s takes a list of layers, as in %s, not %s",
      owner,
      example,
      errors.describe(given)
    )
  end
  for key in pairs(given) do
    if type(key) ~= "number" then
      errors.raise("%s takes only layers, so it has no option %s", owner, errors.describe(key))
    end
  end
  for i = 1, table.maxn(given) do
    if not layer.is(given[i]) then
      local advice = type(given[i]) == "function" and "; add braces, as in st.S1{}" or ""
      errors.raise(
        "item %d of %s is %s, not a layer%s",
        i,
        owner,
        errors.describe(given[i]),
        advice
      )
    end
  end
end

---Moves the ready-made arrays out of the options, as if the layer had learned them.
---@param declaration striate.Declaration
---@param options table<string, any>
---@return table<string, striate.Tensor>?
local function take_arrays(declaration, options)
  local arrays = {}
  for _, name in ipairs(declaration.arrays or {}) do
    arrays[name] = options[name] and options[name]:clone()
    options[name] = nil
  end
  return next(arrays) and arrays or nil
end

---@param declaration striate.Declaration
---@param given? table
---@param is_stored? boolean whether its arrays are what a saved layer learned, and not the user's
---@return striate.Layer
function layer.new(declaration, given, is_stored)
  local options = option.read(declaration.type, declaration.options, given)
  local name = options.name or declaration.type
  options.name = nil
  local learned = take_arrays(declaration, options)
  local made = setmetatable({
    declaration = declaration,
    type = declaration.type,
    name = name,
    label = name,
    options = options,
    learned = learned,
    is_frozen = learned ~= nil and not is_stored,
  }, Layer)
  if declaration.check then
    errors.about(name, declaration.check, made, given or {})
  end
  if declaration.build then
    made:engine_layer() -- the engine checks the options' values
  end
  return made
end

---@param declaration striate.Declaration
---@return fun(options?: table): striate.Layer constructor
function layer.declare(declaration)
  declaration.options.name = option.text(nil, "what the model calls this stage")

  local function construct(given)
    return layer.new(declaration, given)
  end

  layer.constructors[declaration.type] = construct
  layer.declarations[declaration.type] = declaration
  layer.declared_by[construct] = declaration
  return construct
end

return layer
