---Contrast, straight from its definition.
local maps = require "spec.plain.maps"

local function blur(volume, sigma)
  local features, rows, columns = maps.shape(volume)
  local radius = math.ceil(3 * sigma)
  return maps.volume(features, rows, columns, function(f, y, x)
    local sum, total = 0, 0
    for i = math.max(y - radius, 1), math.min(y + radius, rows) do
      for j = math.max(x - radius, 1), math.min(x + radius, columns) do
        local weight = math.exp(-(((i - y) / sigma) ^ 2 + ((j - x) / sigma) ^ 2) / 2)
        sum, total = sum + weight * volume[f][i][j], total + weight
      end
    end
    return sum / total
  end)
end

return function(map, options)
  options = maps.with_defaults(options, { sigma = 4, floor = 0.02 })
  return maps.each_level(map, 1, function(level)
    local features, rows, columns = maps.shape(level.activity)
    local means = blur(level.activity, options.sigma)
    local function detail(f, y, x)
      return level.activity[f][y][x] - means[f][y][x]
    end
    local squares = maps.volume(features, rows, columns, function(f, y, x)
      return detail(f, y, x) ^ 2
    end)
    local variances = blur(squares, options.sigma)
    local activity = maps.volume(features, rows, columns, function(f, y, x)
      return detail(f, y, x) / (options.floor + math.sqrt(variances[f][y][x]))
    end)
    return { spacing = level.spacing, activity = activity }
  end)
end
