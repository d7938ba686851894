---Turns a list of layers into a model's own: named, labelled, completed and in a possible order.
local Flatten = require "striate.layers.flatten"
local errors = require "striate.errors"
local layer = require "striate.layer"

local assemble = {}

---@param given any
local function check_list(given)
  if type(given) ~= "table" or getmetatable(given) ~= nil or next(given) == nil then
    local example = "st.model{st.Pyramid{}, st.S1{}}"
    errors.raise(
      "a model takes a list of layers, as in %s, not %s",
      example,
      errors.describe(given)
    )
  end
  for key in pairs(given) do
    if type(key) ~= "number" then
      errors.raise("a model takes only layers, so it has no option %s", errors.describe(key))
    end
  end
  for i = 1, math.max(table.maxn(given), 1) do
    if not layer.is(given[i]) then
      local advice = type(given[i]) == "function" and "; add braces, as in st.S1{}" or ""
      errors.raise(
        "item %d of the model is %s, not a layer%s",
        i,
        errors.describe(given[i]),
        advice
      )
    end
  end
end

---@param given striate.Layer[]
---@return table<string, integer> places of the names that the user chose
local function chosen_names(given)
  local places = {}
  for i, item in ipairs(given) do
    if item.name ~= item.type then
      if places[item.name] then
        errors.raise("layers %d and %d are both named '%s'", places[item.name], i, item.name)
      end
      places[item.name] = i
    end
  end
  return places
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
    placed.declaration.inherit(placed, flow)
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

---@param given striate.Layer[]
---@return striate.Layer[]
function assemble.layers(given)
  check_list(given)
  local taken, flow, layers = chosen_names(given), {}, {}
  for i, item in ipairs(given) do
    local name = item.name ~= item.type and item.name or take_name(item.type, taken)
    local label = ("%s (layer %d)"):format(name, i)
    local before = layers[#layers]
    local wanted, offered = item.declaration.input, before and before.declaration.output
    if wanted == "map" and offered == "vector" then
      errors.raise("%s takes a map, but %s gives a vector; move it earlier", label, before.label)
    elseif wanted == "vector" and offered == "map" then
      local implied =
        { name = take_name("Flatten", taken), label = "Flatten (before " .. name .. ")" }
      layers[#layers + 1] = assemble.place(Flatten {}, flow, implied)
    end
    layers[#layers + 1] = assemble.place(item, flow, { name = name, label = label })
  end
  return layers
end

return assemble
