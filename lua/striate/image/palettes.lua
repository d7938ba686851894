---The colours that stand for values.
local option = require "striate.option"

local palettes = {}

palettes.NAMES = { "heat", "signed", "grey", "depth", "blues" }
palettes.HELP = "dark to light; blue, white, red; grey; blue to orange; or white to blue"

---Evenly spaced stops of red, green and blue. "heat" rises steadily in lightness. "depth" has no
---dark colour, so that darkness is left to say that a unit is silent.
palettes.STOPS = {
  heat = {
    { 0.1, 0.05, 0.35 },
    { 0.5, 0.1, 0.55 },
    { 0.85, 0.3, 0.35 },
    { 1, 0.65, 0.15 },
    { 1, 1, 0.7 },
  },
  signed = { { 0.1, 0.3, 0.8 }, { 1, 1, 1 }, { 0.8, 0.1, 0.1 } },
  grey = { { 0, 0, 0 }, { 1, 1, 1 } },
  blues = { { 1, 1, 1 }, { 0.55, 0.75, 0.88 }, { 0.1, 0.45, 0.72 }, { 0.03, 0.17, 0.4 } },
  depth = {
    { 0.2, 0.4, 1 },
    { 0.35, 0.75, 1 },
    { 0.93, 0.95, 0.85 },
    { 1, 0.72, 0.2 },
    { 0.95, 0.3, 0.1 },
  },
}

---A palette that depends on what is drawn, unless it is given.
---@return striate.Option
function palettes.option()
  local choice = option.choice(palettes.NAMES, palettes.HELP)
  return option.custom(nil, choice.help, choice.expected, choice.accepts)
end

---@param help string
---@return striate.Option
function palettes.range_option(help)
  return option.custom(nil, help, "{low, high} with low < high", function(value)
    return option.is_list(value, option.is_finite, 2) and value[1] < value[2]
  end)
end

---The least and the greatest of the finite values; 0 and 0 if there is none.
---@param values striate.Tensor
---@return number low, number high
function palettes.extremes(values)
  local is_finite = values:isfinite()
  if not is_finite:any() then
    return 0, 0
  end
  return is_finite:where(values, math.huge):min(), is_finite:where(values, -math.huge):max()
end

---The palette that suits values: "signed" if they lie on both sides of 0, by more than rounding.
---@param values striate.Tensor
---@return string
function palettes.suited_to(values)
  local low, high = palettes.extremes(values)
  return math.min(-low, high) > 1e-3 * (high - low) and "signed" or "heat"
end

---A range that holds all finite values and is not empty; about 0 if the palette is "signed".
---@param values striate.Tensor
---@param palette string
---@return number low, number high
function palettes.own_range(values, palette)
  local low, high = palettes.extremes(values)
  if palette == "signed" then
    high = math.max(-low, high)
    low = -high
  end
  if low == high then
    local margin = math.max(1, math.abs(low) / 2)
    return low - margin, high + margin
  end
  return low, high
end

return palettes
