---C1, C2 and Flatten, straight from their definitions.
local maps = require "spec.plain.maps"

local pooling = {}

---The activity and disparity that stand for the units of one feature whose place is `inside`.
local function pool(levels, feature, carry, inside)
  local activities, disparities = {}, {}
  for _, level in ipairs(levels) do
    local _, rows, columns = maps.shape(level.activity)
    for y = 1, rows do
      for x = 1, columns do
        if
          inside(maps.position(y, rows, level.spacing), maps.position(x, columns, level.spacing))
        then
          activities[#activities + 1] = level.activity[feature][y][x]
          disparities[#activities] = level.disparity and level.disparity[feature][y][x]
        end
      end
    end
  end
  local strongest = math.max(unpack(activities))
  if #disparities == 0 then
    return strongest
  elseif carry == "max" then
    return strongest, math.max(unpack(disparities))
  end
  for i, activity in ipairs(activities) do
    if activity >= strongest * (1 - maps.TIE) then
      return strongest, disparities[i]
    end
  end
end

---As many windows as fit. If they leave an odd number of cells over, one fewer may centre them.
local function window_count(cells, size, stride)
  local count = math.floor((cells - size) / stride) + 1
  local function is_centred(windows)
    return (cells - size - (windows - 1) * stride) % 2 == 0
  end
  return (count > 1 and not is_centred(count) and is_centred(count - 1)) and count - 1 or count
end

local function pool_band(band, options)
  local finest = band[1]
  local features, rows, columns = maps.shape(finest.activity)
  rows = window_count(rows, options.size, options.stride)
  columns = window_count(columns, options.size, options.stride)
  local spacing, reach = finest.spacing * options.stride, finest.spacing * options.size / 2
  local function covers(window, count, position)
    local offset = position - maps.position(window, count, spacing) + maps.SLACK
    return -reach <= offset and offset < reach
  end
  local disparity = maps.volume(features, rows, columns, function() end)
  local activity = maps.volume(features, rows, columns, function(f, i, j)
    local strongest, carried = pool(band, f, options.carry, function(y, x)
      return covers(i, rows, y) and covers(j, columns, x)
    end)
    disparity[f][i][j] = carried
    return strongest
  end)
  return { spacing = spacing, activity = activity, disparity = finest.disparity and disparity }
end

function pooling.C1(map, options)
  options = maps.with_defaults(options, { size = 10, stride = 5, scales = 2, carry = "winner" })
  return maps.each_level(map, options.size, function(_, eye, first)
    local last = first + options.scales - 1
    return map[eye][last] and pool_band({ unpack(map[eye], first, last) }, options)
  end)
end

---Per eye, the activities that `visit(levels, add)` adds, and then their weighted disparities.
local function vector_of(map, options, visit)
  local vector = {}
  for _, eye in ipairs(map.right and maps.EYES or { "left" }) do
    local depths = {}
    visit(map[eye], function(activity, disparity)
      local weight = options.gain * (options.weighting == "none" and 1 or activity)
      vector[#vector + 1] = activity
      depths[#depths + 1] = disparity and weight * disparity
    end)
    for _, depth in ipairs(depths) do
      vector[#vector + 1] = depth
    end
  end
  return vector
end

local function everywhere()
  return true
end

function pooling.C2(map, options)
  options = maps.with_defaults(options, { carry = "winner", gain = 0.03 })
  return vector_of(map, options, function(levels, add)
    for feature = 1, #levels[1].activity do
      add(pool(levels, feature, options.carry, everywhere))
    end
  end)
end

function pooling.Flatten(map, options)
  return vector_of(map, maps.with_defaults(options, { gain = 1 }), function(levels, add)
    for _, level in ipairs(levels) do
      for f, y, x in maps.units(level.activity) do
        add(level.activity[f][y][x], level.disparity and level.disparity[f][y][x])
      end
    end
  end)
end

return pooling
