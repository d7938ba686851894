---Depth from one eye, one unit of one template at a time.
local maps = require "spec.plain.maps"

local function mean_disparity(activity, disparity)
  local sum, total = 0, 0
  for f, y, x in maps.units(activity) do
    sum, total = sum + activity[f][y][x] * disparity[f][y][x], total + activity[f][y][x]
  end
  return sum / total
end

local function is_best(responses, template, y, x)
  for rival, plane in ipairs(responses) do
    local margin = responses[template][y][x] - plane[y][x]
    if margin < 0 or (margin == 0 and rival < template) then
      return false
    end
  end
  return true
end

---Adds `value` around a position, falling linearly to 0 at a distance of `spacing`.
local function spread(image, down, across, spacing, value)
  for y, row in ipairs(image) do
    local share = 1 - math.abs(maps.position(y, #image, 1) - down) / spacing
    for x = 1, share > 0 and #row or 0 do
      local distance = math.abs(maps.position(x, #row, 1) - across)
      row[x] = row[x] + value * share * math.max(0, 1 - distance / spacing)
    end
  end
end

---@param levels table S2's responses to the image
---@param s2 table the layer
---@return table relief, table confidence each `rows` x `columns`
return function(levels, s2, rows, columns, method)
  local function zero()
    return 0
  end
  local sums, weights = maps.plane(rows, columns, zero), maps.plane(rows, columns, zero)
  local activity, disparity = s2.activity:totable(), s2.disparity:totable()
  for _, level in ipairs(levels) do
    local _, height, width = maps.shape(level.activity)
    for k, y, x in maps.units(level.activity) do
      if method == "sum" or is_best(level.activity, k, y, x) then
        local mean = mean_disparity(activity[k], disparity[k])
        for f, i, j in maps.units(activity[k]) do
          local down = maps.position(y + i - 1, height + s2.size - 1, level.spacing)
          local across = maps.position(x + j - 1, width + s2.size - 1, level.spacing)
          local weight = level.activity[k][y][x] * activity[k][f][i][j]
          spread(sums, down, across, level.spacing, weight * (disparity[k][f][i][j] - mean))
          spread(weights, down, across, level.spacing, weight)
        end
      end
    end
  end
  local relief = maps.plane(rows, columns, function(y, x)
    return weights[y][x] > 0 and sums[y][x] / weights[y][x] or 0
  end)
  return relief, weights
end
