---Lays several images out as one.
local Tensor = require "striate.tensor"
local create = require "striate.tensor.create"
local errors = require "striate.errors"
local option = require "striate.option"

local OPTIONS = {
  columns = option.count(nil, "tiles in a row; about a square by default"),
  gap = option.custom(2, "pixels between tiles", "a whole number of 0 or more", function(value)
    return option.is_integer(value) and value >= 0
  end),
  background = option.number(1, "the grey of the gaps"),
  stretch = option.flag(false, "bring each tile's own range to 0..1"),
  zoom = option.count(1, "how often each pixel is repeated, each way"),
}

---@param images any
---@return striate.Tensor[]
local function as_list(images)
  local list = images
  if Tensor.is(images) and images:dims() >= 3 then
    list = {}
    for i = 1, images:size(1) do
      list[i] = images[i]
    end
  end
  if not option.is_list(list, Tensor.is) or #list == 0 then
    errors.raise "image.tile takes a list of images, or a tensor of N x rows x columns"
  end
  return list
end

---@param image striate.Tensor
---@param options table<string, any>
---@return striate.Tensor tile 1 or 3 x rows x columns
local function prepare(image, options)
  local shape = image:shape()
  local features, rows, columns = #shape == 2 and 1 or shape[1], shape[#shape - 1], shape[#shape]
  if #shape > 3 or not rows or (features ~= 1 and features ~= 3) or image:count() == 0 then
    errors.raise(
      "image.tile: an image is rows x columns or 3 x rows x columns, not %s",
      table.concat(shape, " x ")
    )
  end
  local tile, zoom = image:to "cpu", options.zoom
  if options.stretch then
    local low, high = tile:min(), tile:max()
    tile = high > low and (tile - low) / (high - low) or create.full(shape, 0.5)
  end
  tile = tile:reshape(features, rows, 1, columns, 1) + create.zeros(zoom, 1, zoom)
  return tile:reshape(features, rows * zoom, columns * zoom)
end

---Images in rows, each at the top left of a cell that fits the largest. The result is in colour if
---any of them is.
---@param images striate.Tensor[]|striate.Tensor
---@param options? { columns: integer?, gap: integer?, background: number?, stretch: boolean?, zoom: integer? }
---@return striate.Tensor picture on the CPU
return function(images, options)
  local chosen = option.read("image.tile", OPTIONS, options)
  local tiles, features, height, width = {}, 1, 0, 0
  for i, image in ipairs(as_list(images)) do
    tiles[i] = prepare(image, chosen)
    features = math.max(features, tiles[i]:size(1))
    height = math.max(height, tiles[i]:size(2) + chosen.gap)
    width = math.max(width, tiles[i]:size(3) + chosen.gap)
  end
  local columns = math.min(chosen.columns or math.ceil(math.sqrt(#tiles)), #tiles)
  local rows = math.ceil(#tiles / columns)
  local picture = create.full(
    { features, rows * height - chosen.gap, columns * width - chosen.gap },
    chosen.background
  )
  for i, tile in ipairs(tiles) do
    local top, left = math.floor((i - 1) / columns) * height, (i - 1) % columns * width
    local cell = picture:narrow(2, top + 1, tile:size(2)):narrow(3, left + 1, tile:size(3))
    for feature = 1, features do
      cell[feature] = tile[math.min(feature, tile:size(1))]
    end
  end
  return features == 1 and picture[1] or picture
end
