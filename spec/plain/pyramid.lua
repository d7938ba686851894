---Pyramid, straight from its definition.
local maps = require "spec.plain.maps"

local KERNELS = {}

function KERNELS.linear(x)
  return math.max(0, 1 - x)
end

---Keys's, with a = -1/2.
function KERNELS.cubic(x)
  if x < 1 then
    return 1.5 * x ^ 3 - 2.5 * x ^ 2 + 1
  end
  return x < 2 and -0.5 * x ^ 3 + 2.5 * x ^ 2 - 4 * x + 2 or 0
end

---The weight of each source cell in each target cell: the kernel, as wide as the shrinking needs.
local function weights(kernel, sources, targets, spacing)
  return maps.plane(targets, sources, function(target, source)
    local distance = maps.position(target, targets, spacing) - maps.position(source, sources, 1)
    return KERNELS[kernel](math.abs(distance) / math.max(1, spacing))
  end)
end

local function resample(kernel, volume, rows, columns, row_spacing, column_spacing)
  local features, source_rows, source_columns = maps.shape(volume)
  local down = weights(kernel, source_rows, rows, row_spacing)
  local across = weights(kernel, source_columns, columns, column_spacing)
  return maps.volume(features, rows, columns, function(f, y, x)
    local sum, total = 0, 0
    for i, row_weight in ipairs(down[y]) do
      for j = 1, row_weight ~= 0 and source_columns or 0 do
        sum = sum + row_weight * across[x][j] * volume[f][i][j]
        total = total + row_weight * across[x][j]
      end
    end
    return kernel == "cubic" and math.max(0, sum / total) or sum / total
  end)
end

local function base_size(size, rows, columns)
  if type(size) == "table" then
    return size[1], size[2]
  end
  local scale = size and size / math.min(rows, columns) or 1
  return math.floor(rows * scale + 0.5), math.floor(columns * scale + 0.5)
end

local function level_size(base, spacing)
  local size = base
  while size > base / spacing + maps.SLACK do
    size = size - 2
  end
  return size
end

return function(map, options)
  options =
    maps.with_defaults(options, { size = 256, levels = 10, step = 2 ^ (1 / 4), kernel = "linear" })
  return maps.each_eye(map, function(input)
    local image = input[1].activity
    local _, image_rows, image_columns = maps.shape(image)
    local rows, columns = base_size(options.size, image_rows, image_columns)
    local base =
      resample(options.kernel, image, rows, columns, image_rows / rows, image_columns / columns)
    local levels = {}
    for k = 1, options.levels do
      local spacing = options.step ^ (k - 1)
      local height, width = level_size(rows, spacing), level_size(columns, spacing)
      if math.min(height, width) >= 1 then
        levels[k] = {
          spacing = spacing,
          activity = resample(options.kernel, base, height, width, spacing, spacing),
        }
      end
    end
    return levels
  end)
end
