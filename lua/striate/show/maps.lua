---Sheets of maps, by level and feature.
local arrays = require "striate.show.arrays"
local create = require "striate.tensor.create"
local grid = require "striate.show.grid"
local scales = require "striate.show.scales"

local maps = {}

local MOST_FEATURES = 64

---@class striate.MapPlane
---@field activity striate.Tensor rows x columns
---@field disparity striate.Tensor?
---@field level integer
---@field feature integer?

---Each place's strongest feature.
---@param activity striate.Tensor
---@param disparity striate.Tensor?
---@return striate.Tensor activity, striate.Tensor? disparity
local function merged(activity, disparity)
  local strongest = activity:max(1)
  local numbers = create.arange(activity:size(1)):reshape(-1, 1, 1)
  return strongest, disparity and (disparity * numbers:eq(activity:argmax(1))):sum(1)
end

---@param map striate.Map
---@param levels integer[]
---@param features integer[]
---@param options striate.ShowOptions
---@return striate.MapPlane[]
local function planes_of(map, levels, features, options)
  local planes = {}
  for _, level in ipairs(levels) do
    local activity = map:activity(level, options.eye):index(1, features):to "cpu"
    local disparity = options.disparity ~= false and map:disparity(level, options.eye) or nil
    disparity = disparity and disparity:index(1, features):to "cpu"
    if options.merge then
      activity, disparity = merged(activity, disparity)
      planes[#planes + 1] = { activity = activity, disparity = disparity, level = level }
    else
      for k, feature in ipairs(features) do
        planes[#planes + 1] = {
          activity = activity[k],
          disparity = disparity and disparity[k],
          level = level,
          feature = feature,
        }
      end
    end
  end
  return planes
end

---@param planes striate.MapPlane[]
---@param field "activity"|"disparity"
---@return striate.Tensor
local function all_of(planes, field)
  local parts = {}
  for i, plane in ipairs(planes) do
    parts[i] = plane[field]:flatten()
  end
  return create.cat(parts, 1)
end

---@param map striate.Map
---@param planes striate.MapPlane[]
---@param options striate.ShowOptions
---@return striate.Scale? scale, fun(plane: striate.MapPlane): striate.Tensor paint
local function painter(map, planes, options)
  local activity = all_of(planes, "activity")
  if planes[1].disparity then
    local strength = activity:isfinite():where(activity:abs(), 0)
    -- S2 answers a blank too, which should stay dark.
    local rest = strength:min() < strength:max() and strength:min() or 0
    strength = strength - rest
    local scale = scales.of_disparity(all_of(planes, "disparity"), strength, options)
    -- Fully lit from the typical strength of an active unit, whatever the very strongest is.
    local full = math.max(strength:dot(strength), 1e-30) / math.max(strength:sum(), 1e-30)
    return scale,
      function(plane)
        return scales.paint(plane.disparity, scale, (plane.activity:abs() - rest) / full)
      end
  end
  local asks_for_scale = options.palette or options.range or options.label
  if map.features == 1 and not asks_for_scale and arrays.is_image(activity:unsqueeze(1)) then
    return nil, function(plane)
      return plane.activity
    end
  end
  local scale = scales.of_values(activity, options, "activity")
  return scale, function(plane)
    return scales.paint(plane.activity, scale)
  end
end

---A row for each level and a column for each feature; or one level, if it has many features.
---@param map striate.Map
---@param options striate.ShowOptions
---@return striate.PanelSheet
function maps.sheet(map, options)
  local of_merged = { feature = options.feature, limit = map.features }
  local features =
    grid.chosen(map.features, MOST_FEATURES, options.merge and of_merged or options, "feature")
  local across = options.merge and 1 or #features
  local is_narrow = across <= (options.is_small and 4 or 12)
  local of_levels = { level = options.level, limit = is_narrow and map.levels or 1 }
  local levels = grid.chosen(map.levels, map.levels, of_levels, "level")
  local planes = planes_of(map, levels, features, options)
  local scale, paint = painter(map, planes, options)

  local is_table = #levels > 1 and across > 1
  local sheet = {
    panels = {},
    columns = is_table and across or grid.columns(#planes, options),
    row_labels = is_table and {} or nil,
    scale = scale,
  }
  for i, plane in ipairs(planes) do
    local caption = across > 1 and i <= across and "feature " .. plane.feature
      or (across == 1 and #levels > 1 and "level " .. plane.level)
    sheet.panels[i] = { picture = paint(plane), caption = caption or nil }
    if is_table then
      sheet.row_labels[math.ceil(i / across)] = "level " .. plane.level
    end
  end
  local notes = {}
  if not options.level and #levels < map.levels then
    notes[1] = ("level 1 of %d"):format(map.levels)
  end
  notes[#notes + 1] = not options.feature and grid.note(#features, map.features, "features") or nil
  sheet.note = notes[1] and table.concat(notes, "; ")
  return sheet
end

return maps
