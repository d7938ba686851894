---Shows values as colours.
local Tensor = require "striate.tensor"
local create = require "striate.tensor.create"
local errors = require "striate.errors"
local option = require "striate.option"

-- Evenly spaced stops of red, green and blue. "heat" rises steadily in lightness.
local PALETTES = {
  heat = {
    { 0.1, 0.05, 0.35 },
    { 0.5, 0.1, 0.55 },
    { 0.85, 0.3, 0.35 },
    { 1, 0.65, 0.15 },
    { 1, 1, 0.7 },
  },
  signed = { { 0.1, 0.3, 0.8 }, { 1, 1, 1 }, { 0.8, 0.1, 0.1 } },
  grey = { { 0, 0, 0 }, { 1, 1, 1 } },
}

local OPTIONS = {
  palette = option.choice({ "heat", "signed", "grey" }, "dark to light; blue, white, red; or grey"),
  range = option.custom(
    nil,
    "the values at the palette's ends",
    "{low, high} with low < high",
    function(value)
      return option.is_list(value, option.is_finite, 2) and value[1] < value[2]
    end
  ),
  mask = Tensor.option "from 0, where the picture is black, to 1",
}

---@param values striate.Tensor
---@param palette string
---@return number low, number high
local function own_range(values, palette)
  local low, high = values:min(), values:max()
  if palette == "signed" then
    high = math.max(-low, high)
    low = -high
  end
  if low == high then
    return low - 1, high + 1
  end
  return low, high
end

---@param stop number[]
---@return striate.Tensor
local function as_pixel(stop)
  return create.tensor(stop):reshape(3, 1, 1)
end

---A picture of rows x columns values. Without `range` it spans their own, about 0 if "signed".
---@param values striate.Tensor
---@param options? { palette: "heat"|"signed"|"grey"?, range: number[]?, mask: striate.Tensor? }
---@return striate.Tensor picture 3 x rows x columns, on the CPU
return function(values, options)
  values = Tensor.check(values, "image.colorize: the values"):to "cpu"
  local chosen = option.read("image.colorize", OPTIONS, options)
  if values:dims() ~= 2 or values:count() == 0 then
    errors.raise("image.colorize takes rows x columns, not %s", table.concat(values:shape(), " x "))
  end
  local low, high = unpack(chosen.range or { own_range(values, chosen.palette) })
  local stops = PALETTES[chosen.palette]
  local position = (values - low) * ((#stops - 1) / (high - low))
  local picture = as_pixel(stops[1])
  for i = 2, #stops do
    picture = picture
      + (as_pixel(stops[i]) - as_pixel(stops[i - 1])) * (position - (i - 2)):clamp(0, 1)
  end
  return chosen.mask and picture * chosen.mask:to("cpu"):clamp(0, 1) or picture
end
