---Pictures on their way to a page or a terminal.
local create = require "striate.tensor.create"
local ffi = require "ffi"
local image = require "striate.image"
local native = require "striate.native"

local pixels = {}

---@param picture striate.Tensor rows x columns, or 3 x rows x columns
---@return ffi.cdata* colors `uint32_t[]`: 0xRRGGBB for each pixel, row by row
function pixels.pack(picture)
  local colors = ffi.new("uint32_t[?]", picture:size(-2) * picture:size(-1))
  native.call("st_image_pack", picture, colors)
  return colors
end

---Repeats or leaves out slices, so that a dimension has `length` of them.
---@param values striate.Tensor
---@param dim integer
---@param length integer
---@return striate.Tensor
function pixels.nearest(values, dim, length)
  local size = values:size(dim)
  if size == length then
    return values
  end
  local places = ((create.arange(length) - 0.5) * (size / length)):ceil():clamp(1, size)
  return values:index(dim, places:to(values:device()))
end

---A picture at another size: averaged where it shrinks, and in sharp blocks where it grows.
---@param picture striate.Tensor
---@param rows integer
---@param columns integer
---@return striate.Tensor
function pixels.resample(picture, rows, columns)
  local own_rows, own_columns = picture:size(-2), picture:size(-1)
  if rows < own_rows or columns < own_columns then
    picture = image.resize(picture, math.min(rows, own_rows), math.min(columns, own_columns))
  end
  return pixels.nearest(pixels.nearest(picture, -2, rows), -1, columns)
end

return pixels
