---Layers: one declaration gives a constructor, its checks, its printing and what is saved.
local Tensor = require "striate.tensor"
local errors = require "striate.errors"
local option = require "striate.option"

local layer = {}

---What a learning layer is told besides its input.
---@class striate.FitContext
---@field seed integer
---@field stream integer tells apart the layers that share the seed
---@field device striate.Device

---What earlier layers hand down to later ones, besides their output.
---@class striate.Flow
---@field range? number|number[] that of the last disparity layer

---The input of a learning map layer: what the layers before it make of the data.
---@class striate.MapInput
---@field sample fun(sampling: { count: integer, size: integer, threshold: number?, sources: boolean? }): striate.Tensor, striate.Tensor?, table[]?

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
---@field build? fun(layer: striate.Layer): ffi.cdata* a map layer's `st_layer`, fitted or not
---@field apply? fun(layer: striate.Layer, rows: striate.Tensor): striate.Tensor for a vector layer
---@field fit? fun(layer: striate.Layer, input: any, context: striate.FitContext): table, striate.Tensor? gives what is learned, as tensors and plain data by name; a vector layer may add its output

---Options and what was learned read as fields: `layer.size`, `layer.activity`.
---@class striate.Layer
---@field declaration striate.Declaration
---@field name string
---@field label string starts messages, such as "S2 (layer 5)"
---@field options table<string, any>
---@field learned table<string, any>? nil until fitted
---@field is_frozen boolean whether `fit` leaves it as it is
---@field [string] any
local Layer = { __name = "layer" }

---Constructors by type.
---@type table<string, fun(options?: table): striate.Layer>
layer.constructors = {}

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

---A copy whose learned tensors are on `device`.
---@param device striate.Device
---@return striate.Layer
function Layer:to(device)
  local function move(value)
    if Tensor.is(value) then
      return value:to(device)
    elseif type(value) ~= "table" then
      return value
    end
    local moved = {}
    for key, item in pairs(value) do
      moved[key] = move(item)
    end
    return moved
  end
  return self:with { learned = move(self.learned) }
end

---Whether the layer still has to be fitted before it can run.
---@return boolean
function Layer:needs_fitting()
  return self.declaration.fit ~= nil and self.learned == nil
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

---@param value any
---@return boolean
function layer.is(value)
  return getmetatable(value) == Layer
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
---@return fun(options?: table): striate.Layer constructor
function layer.declare(declaration)
  declaration.options.name = option.text(nil, "what the model calls this stage")

  local function construct(given)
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
      is_frozen = learned ~= nil,
    }, Layer)
    if declaration.check then
      errors.about(name, declaration.check, made, given or {})
    end
    if declaration.build then
      declaration.build(made) -- the engine checks the options' values
    end
    return made
  end

  layer.constructors[declaration.type] = construct
  return construct
end

return layer
