---Sheets of tensors: images, pairs, and any other values.
local create = require "striate.tensor.create"
local errors = require "striate.errors"
local grid = require "striate.show.grid"
local pixels = require "striate.figure.pixels"
local scales = require "striate.show.scales"

local arrays = {}

local MOST_PLANES = 64
local LONGEST_SIDE = 16384
local MOST_ELONGATED = 8
local ROUNDING = 0.01 -- how far an image may stray from [0, 1]

---@param values striate.Tensor
---@return string
local function shape_of(values)
  return table.concat(values:shape(), " x ")
end

---@param values striate.Tensor
---@return boolean
function arrays.is_image(values)
  local is_plane = values:dims() == 2 or (values:dims() == 3 and values:size(1) == 3)
  return is_plane
    and values:count() > 0
    and values:min() >= -ROUNDING
    and values:max() <= 1 + ROUNDING
end

---Any item of a dataset as a picture: as it is, or else the mean of its features at full contrast.
---@param values striate.Tensor
---@return striate.Tensor
function arrays.as_picture(values)
  values = values:to "cpu"
  if arrays.is_image(values) then
    return values
  end
  local plane = values:dims() == 3 and values:mean(1) or values
  return scales.paint(plane, scales.of_values(plane, { palette = "grey" }))
end

---For glasses with red over the left eye. Grey keeps coloured things from showing to one eye only.
---@param left striate.Tensor
---@param right striate.Tensor
---@return striate.Tensor
function arrays.anaglyph(left, right)
  if shape_of(left) ~= shape_of(right) then
    errors.raise("the eyes differ in size: %s and %s", shape_of(left), shape_of(right))
  end
  local greys = {}
  for eye, values in ipairs { left, right } do
    local picture = arrays.as_picture(values)
    greys[eye] = picture:dims() == 3 and picture:mean(1) or picture
  end
  return create.stack { greys[1], greys[2], greys[2] }
end

---A vector is a strip, and a long thin matrix is widened, so that either can be seen.
---@param plane striate.Tensor
---@return number[]
local function visible_size(plane)
  local rows, columns = plane:size(1), plane:size(2)
  return { math.max(rows, columns / MOST_ELONGATED), math.max(columns, rows / MOST_ELONGATED) }
end

---@param values striate.Tensor
---@return striate.Tensor planes N x rows x columns, thinned to what a picture can hold
local function as_planes(values)
  local rows = values:dims() > 1 and values:size(-2) or 1
  local planes = values:reshape(-1, rows, values:size(-1))
  for dim = 2, 3 do
    planes = pixels.nearest(planes, dim, math.min(planes:size(dim), LONGEST_SIDE))
  end
  return planes
end

---@param values striate.Tensor
---@param options striate.ShowOptions
---@return striate.Tensor? mask for one plane
local function mask_for(values, options)
  local mask = options.mask
  local plane = table.concat(values:shape(), " x ", math.max(1, values:dims() - 1))
  if mask and shape_of(mask) ~= plane then
    errors.raise("the mask must be %s, as the values are, not %s", plane, shape_of(mask))
  end
  return mask and as_planes(mask)[1]:to "cpu"
end

---Planes on one scale of colours.
---@param values striate.Tensor
---@param options striate.ShowOptions
---@return striate.PanelSheet
local function values_sheet(values, options)
  local all, mask = as_planes(values), mask_for(values, options)
  local count = #grid.chosen(all:size(1), MOST_PLANES, options)
  local planes = all:narrow(1, 1, count):to "cpu"
  local weights = create.ones(planes:shape()) * (mask or 1)
  local scale = options.disparity and scales.of_disparity(planes, weights, options)
    or scales.of_values(weights:gt(0):where(planes, 0 / 0), options)
  local panels = {}
  for i = 1, count do
    panels[i] = { picture = scales.paint(planes[i], scale, mask), size = visible_size(planes[i]) }
  end
  local across = values:dims() == 4 and values:size(2)
  local has_rows = across and across > 1 and across <= 16 and not options.columns
  return {
    panels = panels,
    columns = has_rows and across or grid.columns(count, options),
    scale = scale,
    note = grid.note(count, all:size(1), "planes"),
  }
end

---@param values striate.Tensor
---@param options striate.ShowOptions
---@return striate.Tensor? images N x rows x columns or N x 3 x rows x columns, if they are such
local function as_images(values, options)
  local asks_for_scale = options.palette or options.range or options.label or options.disparity
  if asks_for_scale or options.mask or values:dims() == 1 then
    return nil
  elseif arrays.is_image(values) then
    return values:unsqueeze(1)
  elseif values:dims() == 3 and values:size(3) == 3 and values:size(2) > 3 then
    local color = values:permute(3, 1, 2) -- as MATLAB and NumPy keep colour
    return arrays.is_image(color) and color:unsqueeze(1) or nil
  end
  local stack = values:dims() == 4 and values:size(2) == 1 and values:squeeze(2) or values
  local is_stack = stack:dims() == 3 or (stack:dims() == 4 and stack:size(2) == 3)
  return is_stack and arrays.is_image(stack:reshape(stack:size(1), -1)) and stack or nil
end

---@param values striate.Tensor
---@param options striate.ShowOptions
---@return striate.PanelSheet
function arrays.sheet(values, options)
  if values:dims() < 1 or values:dims() > 4 or values:count() == 0 then
    errors.raise(
      "a tensor needs 1 to 4 dimensions and a value, unlike this of {%s}",
      shape_of(values)
    )
  end
  local images = as_images(values, options)
  if not images or math.max(values:size(-1), values:size(-2)) > LONGEST_SIDE then
    return values_sheet(values, options)
  end
  local panels = {}
  for i in ipairs(grid.chosen(images:size(1), MOST_PLANES, options)) do
    panels[i] = { picture = images[i]:to "cpu" }
  end
  return {
    panels = panels,
    columns = grid.columns(#panels, options),
    note = grid.note(#panels, images:size(1), "images"),
  }
end

return arrays
