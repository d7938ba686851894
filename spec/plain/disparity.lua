---D1 and D2, straight from their definition.
local maps = require "spec.plain.maps"

---How well the window around a unit matches the other eye's, `shift` columns to the right.
local function score(own, other, y, x, shift, options)
  local sum = 0
  for i = math.max(1, y - options.rows), math.min(#own, y + options.rows) do
    for j = math.max(1, x - options.window), math.min(#own[i], x + options.window) do
      sum = sum + own[i][j] / (1 + math.abs(own[i][j] - (other[i][j + shift] or 0)))
    end
  end
  return sum
end

local function best_offset(scores, low, high)
  local highest = -math.huge
  for d = low, high do
    highest = math.max(highest, scores[d])
  end
  for distance = 0, math.huge do
    for d = distance, -distance, -math.max(1, 2 * distance) do
      if scores[d] and scores[d] >= highest - maps.TIE then
        return d
      end
    end
  end
end

---The fraction of a cell by which the peak of the scores lies beside the best offset.
local function refinement(before, best, after, perfect)
  local drop = before and after and best - math.min(before, after) or 0
  if drop <= maps.TIE then
    return 0
  end
  local limit = math.min(0.5, (perfect - best) / drop)
  return math.max(-limit, math.min(limit, (after - before) / (2 * drop)))
end

local function match(map, options)
  if not map.right then
    return map
  end
  local range = type(options.range) == "table" and options.range
    or { -options.range, options.range }
  return maps.each_level(map, 1, function(level, eye, index)
    local partner = map[eye == "left" and "right" or "left"][index]
    local direction = eye == "left" and -1 or 1
    local low = math.floor(range[1] / level.spacing + maps.SLACK)
    local high = math.ceil(range[2] / level.spacing - maps.SLACK)
    local features, rows, columns = maps.shape(level.activity)
    local disparity = maps.volume(features, rows, columns, function(f, y, x)
      local own, other = level.activity[f], partner.activity[f]
      if own[y][x] <= options.threshold then
        return 0
      end
      local scores = {}
      for d = low, high do
        scores[d] = score(own, other, y, x, direction * d, options)
      end
      local d, perfect = best_offset(scores, low, high), score(own, own, y, x, 0, options)
      return (d + refinement(scores[d - 1], scores[d], scores[d + 1], perfect)) * level.spacing
    end)
    return { spacing = level.spacing, activity = level.activity, disparity = disparity }
  end)
end

local disparity = {}

function disparity.D1(map, options)
  return match(
    map,
    maps.with_defaults(options, { threshold = 0.02, window = 4, rows = 0, range = 10 })
  )
end

function disparity.D2(map, options)
  return disparity.D1(map, maps.with_defaults(options, { threshold = 0.2, window = 1 }))
end

return disparity
