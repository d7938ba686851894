---Images: files, resizing, and pictures of results.
local Dataset = require "striate.dataset.class"
local Tensor = require "striate.tensor"
local errors = require "striate.errors"
local file = require "striate.image.file"
local native = require "striate.native"
local option = require "striate.option"

local image = {
  colorize = require "striate.image.colorize",
  tile = require "striate.image.tile",
}

local READ_OPTIONS = file.with_options {}

---A PNG, JPEG, TIFF, BMP, PGM, PPM or PFM file: rows x columns, or 3 x rows x columns with `color`.
---Integers are brought to [0, 1], and floats stay as they are.
---@param path string
---@param options? striate.ImageOptions
---@return striate.Tensor
function image.read(path, options)
  local reading = file.reading(option.read("image.read", READ_OPTIONS, options))
  local read = Tensor.result("st_image_read", file.path(path), reading)
  return read:size(1) == 1 and read[1] or Dataset.single(read)
end

---Writes rows x columns or 3 x rows x columns as an 8-bit PNG. Values are clipped to [0, 1].
---@param path string
---@param picture striate.Tensor
function image.write(path, picture)
  if not file.path(path):lower():find "%.png$" then
    errors.raise("image.write writes PNG, so the path must end in .png, unlike '%s'", path)
  end
  native.call("st_image_write", file.path(path), Tensor.check(picture, "image.write: the image"))
end

---Interpolates rows x columns or features x rows x columns as `Pyramid` does.
---@param picture striate.Tensor
---@param rows integer
---@param columns integer
---@return striate.Tensor
function image.resize(picture, rows, columns)
  Tensor.check(picture, "image.resize: the image")
  if not option.is_count(rows) or not option.is_count(columns) then
    local given = errors.describe(rows) .. " and " .. errors.describe(columns)
    errors.raise("image.resize: rows and columns must be whole numbers of 1 or more, not %s", given)
  end
  local Pyramid = require "striate.layers.pyramid"
  local resized =
    Pyramid { size = { rows, columns }, levels = 1, name = "image.resize" }(picture):activity(1)
  return Dataset.single((picture:dims() == 2 and resized[1] or resized):to(picture:device()))
end

return image
