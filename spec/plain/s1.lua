---S1, straight from its definition.
local maps = require "spec.plain.maps"

local function sum_over(size, term)
  local sum = 0
  for i = 1, size do
    for j = 1, size do
      sum = sum + term(i, j)
    end
  end
  return sum
end

local function gabor(angle, options)
  local size = options.size
  local wave = maps.plane(size, size, function(i, j)
    local y, x = maps.position(i, size, 1), maps.position(j, size, 1)
    if x * x + y * y > size * size / 4 then
      return 0
    end
    local across = x * math.cos(angle) - y * math.sin(angle)
    local along = x * math.sin(angle) + y * math.cos(angle)
    local envelope =
      math.exp(-(across ^ 2 + (options.aspect * along) ^ 2) / (2 * options.sigma ^ 2))
    return envelope * math.cos(2 * math.pi * across / options.wavelength + options.phase)
  end)
  local mean = sum_over(size, function(i, j)
    return wave[i][j] / size ^ 2
  end)
  local energy = sum_over(size, function(i, j)
    return (wave[i][j] - mean) ^ 2
  end)
  return maps.plane(size, size, function(i, j)
    return (wave[i][j] - mean) / math.sqrt(energy)
  end)
end

local function respond(filter, plane, top, left, options)
  local size = options.size
  local product, sum, squares = 0, 0, 0
  for i = 1, size do
    for j = 1, size do
      local value = plane[top + i - 1][left + j - 1]
      product, sum, squares = product + filter[i][j] * value, sum + value, squares + value ^ 2
    end
  end
  local response = options.rectify and math.abs(product) or product
  if options.normalize == "none" then
    return response
  end
  local energy = options.normalize == "l2" and math.sqrt(squares) or sum / size
  return response / math.max(energy, size * 0.001)
end

return function(map, options)
  options = maps.with_defaults(options, {
    orientations = 4,
    size = 11,
    wavelength = 5.641,
    sigma = 4.5128,
    aspect = 0.3,
    phase = 0,
    rectify = true,
    normalize = "luminance",
  })
  local count, margin = options.orientations, options.size - 1
  local filters = maps.list(count, function(k)
    return gabor(math.pi * (k - 1) / count, options)
  end)
  return maps.each_level(map, options.size, function(level)
    local features, rows, columns = maps.shape(level.activity)
    local activity = maps.volume(
      features * count,
      rows - margin,
      columns - margin,
      function(f, y, x)
        local plane = level.activity[math.ceil(f / count)]
        return respond(filters[(f - 1) % count + 1], plane, y, x, options)
      end
    )
    return { spacing = level.spacing, activity = activity }
  end)
end
