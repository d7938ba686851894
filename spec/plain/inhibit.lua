---Inhibit, straight from its definition.
local maps = require "spec.plain.maps"

return function(map, options)
  local share = options.level or 0.5
  return maps.each_level(map, 1, function(level)
    local features, rows, columns = maps.shape(level.activity)
    local function survivors(values)
      return maps.volume(features, rows, columns, function(f, y, x)
        local rivals = maps.list(features, function(rival)
          return level.activity[rival][y][x]
        end)
        local least, most = math.min(unpack(rivals)), math.max(unpack(rivals))
        return rivals[f] < math.min(least + share * (most - least), most) and 0 or values[f][y][x]
      end)
    end
    return {
      spacing = level.spacing,
      activity = survivors(level.activity),
      disparity = level.disparity and survivors(level.disparity),
    }
  end)
end
