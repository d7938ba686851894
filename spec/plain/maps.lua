---Plain maps: `{ left = levels, right = levels }`, where a level is `{ spacing, activity,
---disparity }` and its arrays are nested lists of features, rows and columns.
local maps = {}

maps.EYES = { "left", "right" }

---Keeps an edge that is exact on paper from depending on rounding.
maps.SLACK = 1e-6

---Scores this close count as equal.
maps.TIE = 1e-5

function maps.list(count, item)
  local list = {}
  for i = 1, count do
    list[i] = item(i)
  end
  return list
end

function maps.plane(rows, columns, value)
  return maps.list(rows, function(y)
    return maps.list(columns, function(x)
      return value(y, x)
    end)
  end)
end

function maps.volume(features, rows, columns, value)
  return maps.list(features, function(f)
    return maps.plane(rows, columns, function(y, x)
      return value(f, y, x)
    end)
  end)
end

---Features, rows and columns.
function maps.shape(volume)
  return #volume, #volume[1], #volume[1][1]
end

---Iterates over the feature, row and column of each unit, in storage order.
function maps.units(volume)
  local features, rows, columns = maps.shape(volume)
  local index = -1
  return function()
    index = index + 1
    if index < features * rows * columns then
      local line = math.floor(index / columns)
      return math.floor(line / rows) + 1, line % rows + 1, index % columns + 1
    end
  end
end

---Where cell `i` of `count` lies, in base pixels from the centre that all levels share.
function maps.position(i, count, spacing)
  return (i - (count + 1) / 2) * spacing
end

---The map whose eyes are `transform(levels, eye)`.
function maps.each_eye(map, transform)
  local result = {}
  for _, eye in ipairs(maps.EYES) do
    result[eye] = map[eye] and transform(map[eye], eye)
  end
  return result
end

---The map made of `transform(level, eye, index)` for each level that holds `window`.
function maps.each_level(map, window, transform)
  return maps.each_eye(map, function(levels, eye)
    local kept = {}
    for index, level in ipairs(levels) do
      local _, rows, columns = maps.shape(level.activity)
      if math.min(rows, columns) >= window then
        kept[#kept + 1] = transform(level, eye, index)
      end
    end
    return kept
  end)
end

---The options that are given, and the defaults of the others.
function maps.with_defaults(options, defaults)
  for name, value in pairs(options) do
    defaults[name] = value
  end
  return defaults
end

return maps
