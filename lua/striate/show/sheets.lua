---Finds the sheet that suits a value, and joins the sheets of several.
local Dataset = require "striate.dataset.class"
local Map = require "striate.map"
local Model = require "striate.model"
local OPTIONS = require "striate.show.options"
local Tensor = require "striate.tensor"
local arrays = require "striate.show.arrays"
local datasets = require "striate.show.datasets"
local errors = require "striate.errors"
local grid = require "striate.show.grid"
local image = require "striate.image"
local labels = require "striate.figure.labels"
local layer = require "striate.layer"
local layers = require "striate.show.layers"
local layout = require "striate.show.layout"
local maps = require "striate.show.maps"
local option = require "striate.option"
local pairs = require "striate.pairs"
local pixels = require "striate.figure.pixels"

local sheets = {}

local MOST_ITEMS = 256
local LEAST_SIDE = 128
local MOST_ELONGATED = 4 -- columns to a row; beyond this a panel is a strip

---All panels of a sheet in one, without their words.
---@param sheet striate.PanelSheet
---@return striate.Panel
local function as_panel(sheet)
  if #sheet.panels == 1 then
    return sheet.panels[1]
  end
  local pictures, side = {}, math.max(layout.largest_panel(sheet))
  for i, panel in ipairs(sheet.panels) do
    local rows, columns = unpack(grid.within(panel.picture, side))
    pictures[i] = pixels.resample(panel.picture, math.ceil(rows), math.ceil(columns))
  end
  local gap = math.ceil(side / 25)
  return { picture = image.tile(pictures, { columns = sheet.columns, gap = gap }) }
end

---Takes the panels' scales from them if they are all the same, to be drawn only once.
---@param panels striate.Panel[]
---@return striate.Scale?
local function take_shared_scale(panels)
  local shared, seen = nil, nil
  for _, panel in ipairs(panels) do
    local scale = panel.scale
    local key = scale and option.format { scale.palette, scale.range, scale.label }
    if key and seen and key ~= seen then
      return nil
    end
    shared, seen = scale or shared, key or seen
  end
  for _, panel in ipairs(panels) do
    panel.scale = nil
  end
  return shared
end

---An item of a list may come with options of its own, as in `{truth, disparity = true}`.
---@param item any
---@param shared striate.ShowOptions
---@return any value, striate.ShowOptions options
local function with_options(item, shared)
  local options = option.copy(shared)
  options.columns, options.labels, options.title, options.limit = nil, nil, nil, nil
  if type(item) ~= "table" or getmetatable(item) ~= nil or #item ~= 1 then
    return item, options
  end
  local list, own = option.split("an item", item)
  local checked = option.read("an item", OPTIONS, own)
  for name in pairs(own) do
    options[name] = checked[name]
  end
  return list[1], options
end

---Brings panels to one height. A strip is instead as wide as the widest of the others.
---@param panels striate.Panel[]
---@param height number
local function set_sizes(panels, height)
  local aspects, widest = {}, 1
  for i, panel in ipairs(panels) do
    local rows, columns = unpack(panel.size or { panel.picture:size(-2), panel.picture:size(-1) })
    aspects[i] = columns / rows
    widest = aspects[i] <= MOST_ELONGATED and math.max(widest, aspects[i]) or widest
  end
  for i, panel in ipairs(panels) do
    local width = height * math.min(aspects[i], widest)
    panel.size = { width / aspects[i], width }
  end
end

---A panel for each item.
---@param items any[]
---@param options striate.ShowOptions
---@param names? string[]
---@return striate.PanelSheet
local function list_sheet(items, options, names)
  local panels, height = {}, LEAST_SIDE
  for i in ipairs(grid.chosen(#items, MOST_ITEMS, options)) do
    local value, own = with_options(items[i], options)
    local sheet = sheets.of(value, own)
    panels[i] = as_panel(sheet)
    panels[i].caption, panels[i].scale = own.title or (names and names[i]), sheet.scale
    height = math.max(height, #sheet.panels == 1 and panels[i].picture:size(-2) or 0)
  end
  set_sizes(panels, height)
  return {
    panels = panels,
    columns = grid.columns(#panels, options),
    scale = take_shared_scale(panels),
    note = grid.note(#panels, #items, "items"),
  }
end

---Named things, above all the stages that `model:forward` gives.
---@param named table<string, any>
---@param names string[]
---@param options striate.ShowOptions
---@return striate.PanelSheet
local function named_sheet(named, names, options)
  local items = {}
  for i, name in ipairs(names) do
    local value = named[name]
    items[i] = Map.is(value) and { value, merge = true, level = options.level or 1 } or value
  end
  return list_sheet(items, options, names)
end

---@param value table
---@param options striate.ShowOptions
---@return striate.PanelSheet
local function table_sheet(value, options)
  local names = labels.keys(value)
  if rawget(value, "neighbors") then
    return datasets.retrieval_sheet(value, options)
  elseif rawget(value, "confusion") or getmetatable(value) and rawget(value, "refused") then
    errors.raise "scores are drawn by st.plot.bars or st.plot.confusion"
  elseif names then
    return named_sheet(value, names, options)
  elseif type(value[1]) == "number" or #value == 0 then
    errors.raise "the list must hold things to show; make numbers a tensor, or use st.plot"
  elseif not options.anaglyph then
    return list_sheet(value, options)
  elseif not option.is_list(value, Tensor.is, 2) then
    errors.raise "an anaglyph is made of a pair, as in st.show({left, right}, path, options)"
  end
  return { panels = { { picture = arrays.anaglyph(value[1], value[2]) } }, columns = 1 }
end

---@param value any
---@param options striate.ShowOptions
---@return striate.PanelSheet
function sheets.of(value, options)
  if type(value) == "string" then
    return arrays.sheet(image.read(value, { color = true }), options)
  elseif Tensor.is(value) then
    return arrays.sheet(value, options)
  elseif Map.is(value) then
    return maps.sheet(value, options)
  elseif layer.is(value) then
    return layers.sheet(value, options)
  elseif Model.is(value) then
    return layers.model_sheet(value, options)
  elseif Dataset.is(value) then
    return datasets.sheet(value, options)
  elseif type(value) ~= "table" then
    local known = "a tensor, a map, a layer, a model, a dataset, a retrieval or a list of them"
    errors.raise("expected %s, not %s", known, errors.describe(value))
  end
  return table_sheet(value, options)
end

---The sheet of a value, with the title and the captions that the options give.
---@param value any
---@param options striate.ShowOptions
---@return striate.PanelSheet
function sheets.titled(value, options)
  local sheet = sheets.of(value, options)
  sheet.title = options.title or sheet.title
  for i, caption in ipairs(labels.read(options, "labels", #sheet.panels, "panels") or {}) do
    sheet.panels[i].caption = caption
  end
  return sheet
end

return sheets
