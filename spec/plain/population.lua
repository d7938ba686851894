---Population, straight from its definition.
local maps = require "spec.plain.maps"

---The first and last cell of part `k` of `count`.
local function part(cells, count, k)
  return math.floor((k - 1) * cells / count) + 1, math.floor(k * cells / count)
end

local function append_region(code, activity, grid, row, column)
  local features, rows, columns = maps.shape(activity)
  local top, bottom = part(rows, grid[1], row)
  local left, right = part(columns, grid[2], column)
  local total = 0
  local sums = maps.list(features, function(f)
    local sum = 0
    for y = top, bottom do
      for x = left, right do
        sum = sum + activity[f][y][x]
      end
    end
    total = total + sum
    return sum
  end)
  local mean = total / (features * (bottom - top + 1) * (right - left + 1))
  for _, sum in ipairs(sums) do
    code[#code + 1] = mean <= 1e-4 and 1 / features or sum / total
  end
end

return function(map, options)
  local code = {}
  maps.each_level(map, 1, function(level)
    for _, grid in ipairs(options.grid or { { 1, 1 } }) do
      for row = 1, grid[1] do
        for column = 1, grid[2] do
          append_region(code, level.activity, grid, row, column)
        end
      end
    end
  end)
  return code
end
