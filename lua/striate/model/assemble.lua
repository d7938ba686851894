---Turns a list of layers into a model's own: named, labelled, completed and in a possible order.
local Flatten = require "striate.layers.flatten"
local branch = require "striate.layers.branch"
local errors = require "striate.errors"
local layer = require "striate.layer"
local option = require "striate.option"

local assemble = {}

---Adds the labels of the layers whose names the user chose.
---@param given striate.Layer[]
---@param place string what labels say of the branch
---@param taken table<string, any>
local function reserve_chosen_names(given, place, taken)
  for i, item in ipairs(given) do
    if item.name ~= item.type then
      if taken[item.name] then
        errors.raise("%s and %slayer %d are both named '%s'", taken[item.name], place, i, item.name)
      end
      taken[item.name] = ("%slayer %d"):format(place, i)
    end
    for k, chain in ipairs(item.branches or {}) do
      reserve_chosen_names(chain, ("%sbranch %d, "):format(place, k), taken)
    end
  end
end

---C1, then C1_2 and so on.
---@param type_name string
---@param taken table<string, any>
---@return string
local function take_name(type_name, taken)
  local name, number = type_name, 1
  while taken[name] do
    number = number + 1
    name = type_name .. "_" .. number
  end
  taken[name] = true
  return name
end

---A copy of a layer, with the options that it takes from the layers before it.
---@param item striate.Layer
---@param flow striate.Flow
---@param changes? table<string, any>
---@return striate.Layer
function assemble.place(item, flow, changes)
  local placed = item:with(changes or {})
  if placed.declaration.inherit then
    errors.about(placed.label, placed.declaration.inherit, placed, flow)
  end
  return placed
end

---What a run of layers hands down.
---@param layers striate.Layer[]
---@return striate.Flow
function assemble.flow_after(layers)
  local flow = {}
  for _, item in ipairs(layers) do
    assemble.place(item, flow)
  end
  return flow
end

---Whether a layer with nothing before it would take a vector.
---@param item striate.Layer
---@return boolean
local function starts_with_vector(item)
  for _, chain in ipairs(item.branches or {}) do
    if chain[1] and not starts_with_vector(chain[1]) then
      return false
    end
  end
  return item.branches ~= nil or item.declaration.input == "vector"
end

---What all chains of a model share while it is put together.
---@class striate.Assembly
---@field taken table<string, any> names
---@field learners integer

---@param assembly striate.Assembly
---@param flow striate.Flow
---@param reason string
---@return striate.Layer
local function implied_flatten(assembly, flow, reason)
  local name = take_name("Flatten", assembly.taken)
  return assemble.place(Flatten {}, flow, { name = name, label = ("Flatten (%s)"):format(reason) })
end

local place_chain

---@param assembly striate.Assembly
---@param item striate.Layer a Branch that has been placed
---@param flow striate.Flow
---@param before? striate.Layer
---@param place string
---@return striate.Layer
local function place_branches(assembly, item, flow, before, place)
  local takes_vector = before and before.declaration.output == "vector"
    or not before and starts_with_vector(item)
  local declaration = takes_vector and branch.OF_VECTORS or layer.declarations.Branch
  local source = before or item:with { declaration = { output = declaration.input } }
  local branches = {}
  for k, chain in ipairs(item.branches) do
    local own_flow, own_place = option.copy(flow), ("%sbranch %d, "):format(place, k)
    local layers = place_chain(assembly, chain, own_flow, source, own_place)
    if (layers[#layers] or source).declaration.output == "map" then
      layers[#layers + 1] = implied_flatten(assembly, own_flow, "ending branch " .. k)
    end
    branches[k] = layers
  end
  return item:with { branches = branches, declaration = declaration }
end

---@param assembly striate.Assembly
---@param given striate.Layer[]
---@param flow striate.Flow
---@param source? striate.Layer the layer before the chain
---@param place string what labels say of the branch
---@return striate.Layer[]
function place_chain(assembly, given, flow, source, place)
  local layers = {}
  for i, item in ipairs(given) do
    local name = item.name ~= item.type and item.name or take_name(item.type, assembly.taken)
    local label = ("%s (%slayer %d)"):format(name, place, i)
    local before = layers[#layers] or source
    local wanted = not item.branches and item.declaration.input
    local offered = before and before.declaration.output
    if before and wanted == "map" and offered == "vector" then
      errors.raise("%s takes a map, but %s gives a vector; move it earlier", label, before.label)
    elseif wanted == "vector" and offered == "map" then
      layers[#layers + 1] = implied_flatten(assembly, flow, "before " .. name)
    end
    assembly.learners = assembly.learners + (item:is_learner() and 1 or 0)
    local changes = { name = name, label = label, stream = assembly.learners }
    local placed = assemble.place(item, flow, changes)
    layers[#layers + 1] = item.branches and place_branches(assembly, placed, flow, before, place)
      or placed
  end
  return layers
end

---@param given striate.Layer[]
---@param flow? striate.Flow what their input comes with
---@return striate.Layer[]
function assemble.layers(given, flow)
  layer.check_list(given, "the model")
  if #given == 0 then
    errors.raise "a model takes a list of layers, as in st.model{st.Pyramid{}, st.S1{}}"
  end
  local assembly = { taken = {}, learners = 0 }
  reserve_chosen_names(given, "", assembly.taken)
  return place_chain(assembly, given, flow or {}, nil, "")
end

return assemble
