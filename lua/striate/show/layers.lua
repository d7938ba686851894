---Sheets of what layers and models look for: filters and templates.
local S1 = require "striate.layers.s1"
local create = require "striate.tensor.create"
local dictionary = require "striate.show.dictionary"
local errors = require "striate.errors"
local grid = require "striate.show.grid"
local option = require "striate.option"
local tile = require "striate.image.tile"

local layers = {}

local MOST_FILTERS = 1024

---Each filter at full contrast, with 0 as the middle grey.
---@param filters striate.Tensor count x features x size x size
---@param options striate.ShowOptions
---@return striate.PanelSheet
local function filters_sheet(filters, options)
  local panels = {}
  for i, number in ipairs(grid.chosen(filters:size(1), MOST_FILTERS, options, "feature")) do
    local filter = filters[number]:to "cpu"
    local picture = 0.5 + filter / math.max(2 * filter:abs():max(), 1e-30)
    panels[i] = { picture = filter:size(1) == 3 and picture or tile(picture, { gap = 1 }) }
  end
  return {
    panels = panels,
    columns = grid.columns(#panels, options),
    note = not options.feature and grid.note(#panels, filters:size(1), "filters") or nil,
  }
end

---The engine's own filters, read from its response to a single bright pixel.
---@param item striate.Layer
---@return striate.Tensor
local function gabors(item)
  local linear = option.copy(item.options)
  linear.normalize, linear.rectify = "none", false
  local impulse = create.zeros(2 * item.size - 1, 2 * item.size - 1)
  impulse:set(item.size, item.size, 1)
  return S1(linear)(impulse):activity(1):flip(2):flip(3):unsqueeze(2)
end

---@type table<string, fun(item: striate.Layer, options: striate.ShowOptions): striate.PanelSheet>
local SHEETS = {
  S1 = function(item, options)
    return filters_sheet(gabors(item), options)
  end,
  ICA = function(item, options)
    return filters_sheet(not options.weights and item.basis or item.weights, options)
  end,
  S2 = dictionary,
}

---@param item striate.Layer
---@param options striate.ShowOptions
---@return striate.PanelSheet
function layers.sheet(item, options)
  if not SHEETS[item.type] then
    local advice = "show one of its tensors, or what it gives, from model:forward(image)"
    errors.raise("%s has no filters or templates; %s", item.name, advice)
  elseif item:unfitted_part() then
    errors.raise("%s is not fitted; fit a model with it, and take model:layer(name)", item.name)
  end
  return SHEETS[item.type](item, options)
end

---@param chain striate.Layer[]
---@return striate.Layer?
local function first_learned(chain)
  for _, item in ipairs(chain) do
    if SHEETS[item.type] and item.learned then
      return item
    end
    for _, branch in ipairs(item.branches or {}) do
      local found = first_learned(branch)
      if found then
        return found
      end
    end
  end
end

---A model's first dictionary or learned filters, or else its Gabors.
---@param model striate.Model
---@param options striate.ShowOptions
---@return striate.PanelSheet
function layers.model_sheet(model, options)
  local shown = first_learned(model.layers)
  for _, item in ipairs(model.layers) do
    shown = shown or (SHEETS[item.type] and item)
  end
  if not shown then
    errors.raise "the model has no filters or templates; show model:forward(image) instead"
  end
  local sheet = layers.sheet(shown, options)
  sheet.title = shown.name
  return sheet
end

return layers
