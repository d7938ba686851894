---Sheets of an S2 layer's templates. A unit is a bar at its feature's orientation, as bright as it
---is active and coloured by its disparity.
local create = require "striate.tensor.create"
local grid = require "striate.show.grid"
local scales = require "striate.show.scales"

local MOST_TEMPLATES = 64
local MOST_ORIENTATIONS = 16 -- more features than this are taken to be an earlier dictionary's
local PANEL_SIDE = 100 -- pixels, roughly
local LEAST_CELL = 9

---A bar along the stripes of each of S1's filters.
---@param count integer
---@param side integer
---@return striate.Tensor bars count x side x side
local function bars(count, side)
  local x = (create.arange(side) - (side + 1) / 2):unsqueeze(1)
  local y = x:transpose()
  local angle = ((create.arange(count) - 1) * (math.pi / count)):reshape(-1, 1, 1)
  local across = (x * angle:cos() - y * angle:sin()):abs()
  local along = (x * angle:sin() + y * angle:cos()):abs()
  return (side / 14 + 0.5 - across):clamp(0, 1) * (0.45 * side + 0.5 - along):clamp(0, 1)
end

---@param activity striate.Tensor features x size x size
---@param disparity striate.Tensor?
---@param glyphs striate.Tensor features or 1 x side x side
---@param scale striate.Scale?
---@return striate.Tensor picture
local function draw_template(activity, disparity, glyphs, scale)
  local features, size, side = activity:size(1), activity:size(2), glyphs:size(2)
  local function by_cell(units)
    return units:reshape(features, size, 1, size, 1)
  end
  -- Squared, or the weaker orientations would make a star of every cell.
  local strength = (activity / math.max(activity:max(), 1e-30)) ^ 2
  local ink = by_cell(strength) * glyphs:reshape(-1, 1, side, 1, side)
  local brightest = ink:max(1)
  if not disparity or not scale then
    return brightest:reshape(size * side, -1)
  end
  local is_on_top = ink:ge(brightest)
  local shown = (by_cell(disparity) * is_on_top):sum(1) / is_on_top:sum(1)
  return scales.paint(shown:reshape(size * side, -1), scale, brightest:reshape(size * side, -1))
end

---@param item striate.Layer a fitted S2
---@param options striate.ShowOptions
---@return striate.PanelSheet
return function(item, options)
  local total, features, size = unpack(item.activity:shape())
  local numbers = grid.chosen(total, MOST_TEMPLATES, options, "feature")
  local function chosen(units)
    return units and units:index(1, numbers):to "cpu"
  end
  local activity = chosen(item.activity):abs() * (chosen(item.mask) or 1)
  local disparity = options.disparity ~= false and chosen(item.disparity) or nil
  local scale = disparity and scales.of_disparity(disparity, activity ^ 2, options)

  local is_oriented = options.oriented
  if is_oriented == nil then
    is_oriented = features > 1 and features <= MOST_ORIENTATIONS
  end
  local side = math.max(LEAST_CELL, 2 * math.floor(PANEL_SIDE / size / 2) + 1)
  local glyphs = is_oriented and bars(features, side) or create.ones(1, 1, 1)
  local panels = {}
  for i, number in ipairs(numbers) do
    local picture = draw_template(activity[i], disparity and disparity[i], glyphs, scale)
    panels[i] = { picture = picture, caption = number, size = { size * side, size * side } }
  end
  return {
    panels = panels,
    columns = grid.columns(#panels, options),
    scale = scale,
    note = not options.feature and grid.note(#panels, total, "templates") or nil,
  }
end
