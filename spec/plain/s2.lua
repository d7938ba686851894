---S2, straight from its definition.
local maps = require "spec.plain.maps"

local function energy_of(template)
  local energy = 0
  for f, y, x in maps.units(template) do
    energy = energy + template[f][y][x] ^ 2
  end
  return energy
end

local function dictionary_variance(activity, disparity)
  local variance = 0
  for k, t in ipairs(activity) do
    local energy, e, mean = energy_of(t), disparity[k], 0
    for f, y, x in maps.units(t) do
      mean = mean + t[f][y][x] ^ 2 / energy * e[f][y][x]
    end
    for f, y, x in maps.units(t) do
      variance = variance + t[f][y][x] ^ 2 / energy * (e[f][y][x] - mean) ^ 2 / #activity
    end
  end
  return math.max(variance, 0.25)
end

local function depth_distance(level, top, left, t, e, mask, options)
  local weights, differences, total, sum = {}, {}, 0, 0
  for f, y, x in maps.units(t) do
    local row, column = top + y - 1, left + x - 1
    local weight = options.weighting == "none" and 1 or level.activity[f][row][column] * t[f][y][x]
    weight = weight * mask[f][y][x]
    local difference = level.disparity[f][row][column] - e[f][y][x]
    weights[#weights + 1], differences[#differences + 1] = weight, difference
    total, sum = total + weight, sum + weight * difference
  end
  local mean, distance = sum / math.max(total, 1e-12), 0
  for i, difference in ipairs(differences) do
    local relief = options.relative * (difference - mean) ^ 2
    distance = distance + weights[i] * (relief + options.absolute * difference ^ 2)
  end
  return distance / options.variance
end

local function respond(level, top, left, t, e, mask, options)
  local scale = options.scale == "size" and (#t[1] / 4) ^ 2 or energy_of(t)
  local width, distance = 2 * options.sigma ^ 2 * scale, 0
  for f, y, x in maps.units(t) do
    distance = distance
      + mask[f][y][x] * (level.activity[f][top + y - 1][left + x - 1] - t[f][y][x]) ^ 2
  end
  local shape = math.exp(-distance / width)
  if not (e and level.disparity) then
    return shape
  end
  local depth = math.exp(-depth_distance(level, top, left, t, e, mask, options) / width)
  return shape * (options.mismatch + (1 - options.mismatch) * depth)
end

---`options.activity`, `options.disparity` and `options.mask` are the dictionary, as tensors.
return function(map, options)
  local mask = options.mask or options.activity * 0 + 1
  local templates, masks = (options.activity * mask):totable(), mask:totable()
  local depths = options.disparity and options.disparity:totable()
  options = maps.with_defaults(options, {
    sigma = 0.5,
    relative = 1,
    absolute = 0.002,
    mismatch = 0.25,
    variance = depths and dictionary_variance(templates, depths),
  })
  local _, size = maps.shape(templates[1])
  return maps.each_level(map, size, function(level)
    local _, rows, columns = maps.shape(level.activity)
    local activity = maps.volume(#templates, rows - size + 1, columns - size + 1, function(k, y, x)
      return respond(level, y, x, templates[k], depths and depths[k], masks[k], options)
    end)
    return { spacing = level.spacing, activity = activity }
  end)
end
