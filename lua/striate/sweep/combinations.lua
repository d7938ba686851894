---The chains of layers that a sweep's choices stand for.
local errors = require "striate.errors"
local layer = require "striate.layer"
local option = require "striate.option"
local pairs = require "striate.pairs"

local combinations = {}

local MOST_COMBINATIONS = 100000

---Every way to take one item of each list, with the last list changing fastest.
---@param lists any[][]
---@return any[][]
local function product(lists)
  local ways = { {} }
  for place, list in ipairs(lists) do
    if #ways * #list > MOST_COMBINATIONS then
      errors.raise("there are more than %d combinations; try fewer at a time", MOST_COMBINATIONS)
    end
    local longer = {}
    for _, way in ipairs(ways) do
      for _, item in ipairs(list) do
        longer[#longer + 1] = { unpack(way) }
        longer[#longer][place] = item
      end
    end
    ways = longer
  end
  return ways
end

---@param value any
---@return boolean
local function is_choice(value)
  return option.is_list(value, function()
    return true
  end) and #value > 0
end

---A layer for each combination of the options' values. An option that is not a list is fixed.
---@param constructor fun(options: table): striate.Layer
---@param choices table<string, any>
---@return striate.Layer[]
function combinations.variants(constructor, choices)
  local unnamed, named = option.split("variants", choices)
  if type(constructor) ~= "function" or #unnamed > 0 then
    errors.raise "variants takes a constructor and lists: st.variants(st.C1, {size = {6, 10}})"
  end
  local names, lists, layers = {}, {}, {}
  for name in pairs(named) do
    names[#names + 1] = tostring(name)
  end
  table.sort(names)
  for i, name in ipairs(names) do
    lists[i] = is_choice(named[name]) and named[name] or { named[name] }
  end
  for k, values in ipairs(product(lists)) do
    local options = {}
    for i, name in ipairs(names) do
      options[name] = values[i]
    end
    layers[k] = constructor(options)
  end
  return layers
end

---@param layers striate.Layer[]
---@return string text with only the options that differ from their defaults
local function describe(layers)
  local words = {}
  for i, item in ipairs(layers) do
    local settings = {}
    for _, name in ipairs(option.names(item.declaration.options)) do
      local value = option.format(item.options[name])
      if value ~= option.format(item.declaration.options[name].default) then
        settings[#settings + 1] = name .. "=" .. value
      end
    end
    for _, chain in ipairs(item.branches or {}) do
      settings[#settings + 1] = "{" .. describe(chain) .. "}"
    end
    words[i] = item.name .. (#settings > 0 and "{" .. table.concat(settings, ", ") .. "}" or "")
  end
  return table.concat(words, " ")
end

---@param place any a layer, or a list of alternatives: layers, or lists of them
---@param index integer
---@return striate.Layer[][]
local function alternatives_of(place, index)
  if layer.is(place) then
    return { { place } }
  elseif not is_choice(place) then
    local expected = "a layer or a list of alternatives"
    errors.raise("item %d of the sweep must be %s, not %s", index, expected, errors.describe(place))
  end
  local alternatives = {}
  for k, choice in ipairs(place) do
    alternatives[k] = layer.is(choice) and { choice } or choice
    layer.check_list(alternatives[k], ("alternative %d in item %d of the sweep"):format(k, index))
  end
  return alternatives
end

---Alternatives that read alike, such as two frozen dictionaries, are told apart by their numbers.
---@param alternatives striate.Layer[][]
---@return { layers: striate.Layer[], name: string }[]
local function with_names(alternatives)
  local named, uses = {}, {}
  for k, layers in ipairs(alternatives) do
    local name = #layers > 0 and describe(layers) or "-"
    named[k], uses[name] = { layers = layers, name = name }, (uses[name] or 0) + 1
  end
  for k, choice in ipairs(named) do
    choice.name = uses[choice.name] > 1 and ("%s #%d"):format(choice.name, k) or choice.name
  end
  return named
end

---@param places any[]
---@return striate.Trial[]
function combinations.trials(places)
  local lists, trials = {}, {}
  for i, place in ipairs(places) do
    lists[i] = with_names(alternatives_of(place, i))
  end
  for k, way in ipairs(product(lists)) do
    local layers, chosen = {}, {}
    for i, alternative in ipairs(way) do
      for _, item in ipairs(alternative.layers) do
        layers[#layers + 1] = item
      end
      if #lists[i] > 1 then
        chosen[#chosen + 1] = alternative.name
      end
    end
    local name = #chosen > 0 and table.concat(chosen, " | ") or describe(layers)
    trials[k] = { number = k, name = name, layers = layers }
  end
  return trials
end

return combinations
