---Shows values as colours.
local Tensor = require "striate.tensor"
local create = require "striate.tensor.create"
local errors = require "striate.errors"
local option = require "striate.option"
local palettes = require "striate.image.palettes"

local OPTIONS = {
  palette = option.choice(palettes.NAMES, palettes.HELP),
  range = palettes.range_option "the values at the palette's ends",
  mask = Tensor.option "from 0, where the picture is black, to 1",
}

local NOT_FINITE = 0.6 -- the grey of NaN and the infinities

---@param stop number[]
---@return striate.Tensor
local function as_pixel(stop)
  return create.tensor(stop):reshape(3, 1, 1)
end

---A picture of rows x columns values. Without `range` it spans their own, about 0 if "signed".
---Values that are not finite are grey.
---@param values striate.Tensor
---@param options? { palette: "heat"|"signed"|"grey"|"depth"|"blues"?, range: number[]?, mask: striate.Tensor? }
---@return striate.Tensor picture 3 x rows x columns, on the CPU
return function(values, options)
  values = Tensor.check(values, "image.colorize: the values"):to "cpu"
  local chosen = option.read("image.colorize", OPTIONS, options)
  if values:dims() ~= 2 or values:count() == 0 then
    errors.raise("image.colorize takes rows x columns, not %s", table.concat(values:shape(), " x "))
  end
  local low, high = unpack(chosen.range or { palettes.own_range(values, chosen.palette) })
  local stops = palettes.STOPS[chosen.palette]
  local position = (values - low) * ((#stops - 1) / (high - low))
  local picture = as_pixel(stops[1])
  for i = 2, #stops do
    picture = picture
      + (as_pixel(stops[i]) - as_pixel(stops[i - 1])) * (position - (i - 2)):clamp(0, 1)
  end
  picture = values:isfinite():where(picture, NOT_FINITE)
  return chosen.mask and picture * chosen.mask:to("cpu"):clamp(0, 1) or picture
end
