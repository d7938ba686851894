---ICA's responses, straight from their definition.
local maps = require "spec.plain.maps"

local function respond(filter, activity, top, left)
  local sum = 0
  for f, plane in ipairs(filter) do
    for i, weights in ipairs(plane) do
      local values = activity[f][top + i - 1]
      for j = 1, #weights do
        sum = sum + weights[j] * values[left + j - 1]
      end
    end
  end
  return sum
end

return function(map, options)
  local filters = options.weights:totable()
  local _, size = maps.shape(filters[1])
  return maps.each_level(map, size, function(level)
    local _, rows, columns = maps.shape(level.activity)
    local activity = maps.volume(#filters, rows - size + 1, columns - size + 1, function(f, y, x)
      local response = respond(filters[f], level.activity, y, x)
      return options.rectify == false and response or math.abs(response)
    end)
    return { spacing = level.spacing, activity = activity }
  end)
end
