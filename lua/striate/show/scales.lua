---Chooses the scale of colours for values, unless the options give it.
local colorize = require "striate.image.colorize"
local palettes = require "striate.image.palettes"
local ticks = require "striate.figure.ticks"

local scales = {}

local SPREAD = 2.5 -- standard deviations of disparity that a scale spans each way

---@param values striate.Tensor
---@param options table<string, any>
---@param label? string
---@return striate.Scale
function scales.of_values(values, options, label)
  local palette = options.palette or palettes.suited_to(values)
  return {
    palette = palette,
    range = options.range or { palettes.own_range(values, palette) },
    label = options.label or label,
  }
end

---A few false matches would leave all true ones the same colour, so the scale spans only the bulk.
---@param disparity striate.Tensor
---@param weights striate.Tensor how much each value counts, from 0
---@param options table<string, any>
---@return striate.Scale
function scales.of_disparity(disparity, weights, options)
  local counts = disparity:isfinite() * weights:gt(0)
  local low, high = palettes.extremes(counts:where(disparity, 0 / 0))
  if high > low then
    local values, shares = counts:where(disparity, 0), counts:where(weights, 0)
    shares = shares / shares:sum()
    local mean = (values * shares):sum()
    local reach = SPREAD * math.sqrt(((values - mean) ^ 2 * shares):sum())
    low, high = math.max(low, mean - reach), math.min(high, mean + reach)
  end
  if high - low < 1e-3 then
    low, high = low - 1, high + 1
  end
  local step = ticks.step(high - low, 12)
  return {
    palette = options.palette or "depth",
    range = options.range or { math.floor(low / step) * step, math.ceil(high / step) * step },
    label = options.label or "disparity (px); larger is nearer",
  }
end

---@param values striate.Tensor rows x columns
---@param scale striate.Scale
---@param mask? striate.Tensor
---@return striate.Tensor picture
function scales.paint(values, scale, mask)
  mask = mask and mask:isfinite():where(mask, 0)
  return colorize(values, { palette = scale.palette, range = scale.range, mask = mask })
end

return scales
