---Small seeded inputs for the stereo layers.
local maps = require "spec.plain.maps"
local st = require "striate"

local inputs = {}

---Rounds to float32, so that a plain version is given just what the engine is.
local function rounded(lists)
  return st.tensor(lists):totable()
end

local function random(shape, seed)
  return st.rand(shape, seed):totable()
end

---A pair of a textured, slanted disc before a blank wall. The disparities lie within 1 to 4 pixels.
---@return table left nested lists, as is the right eye's image
---@return table right
function inputs.pair(rows, columns, seed)
  local waves = random({ 8, 3 }, seed)
  local function shade(y, x)
    if (y / rows - 0.55) ^ 2 + (x / columns - 0.6) ^ 2 > 0.3 then
      return 0.1
    end
    local grey = 0.5
    for _, wave in ipairs(waves) do
      grey = grey + 0.06 * math.sin((3 * wave[1] - 1.5) * y + 1.5 * wave[2] * x + 7 * wave[3])
    end
    return grey
  end
  local right = maps.plane(rows, columns, function(y, x)
    return shade(y, x + 1 + y / rows + 2 * x / columns)
  end)
  return rounded(maps.plane(rows, columns, shade)), rounded(right)
end

---A dataset of `count` such pairs.
function inputs.pairs(count, rows, columns, seed)
  local left, right = {}, {}
  for i = 1, count do
    left[i], right[i] = inputs.pair(rows, columns, 1000 * (seed or 1) + i)
  end
  return st.dataset.tensors(st.tensor(left), st.tensor(right))
end

---One such pair as a plain map.
function inputs.image_map(rows, columns)
  local left, right = inputs.pair(rows, columns, rows * columns)
  return {
    left = { { spacing = 1, activity = { left } } },
    right = { { spacing = 1, activity = { right } } },
  }
end

---A plain map of noise, a fifth of it silent. The right eye sees roughly the left's, moved.
---@param shape { [integer]: integer[], features: integer, spacing: number?, disparity: boolean? } lists the rows and columns of each level
function inputs.noise_map(shape)
  local map = { left = {}, right = {} }
  for k, size in ipairs(shape) do
    local features, rows, columns = shape.features, size[1], size[2]
    local scene = random({ features, rows, columns + 2 }, k)
    for side, eye in ipairs(maps.EYES) do
      local noise = random({ 2, features, rows, columns }, 10 * k + side)
      local activity = maps.volume(features, rows, columns, function(f, y, x)
        local seen = scene[f][y][x + (side - 1) * (1 + y % 2)]
        return math.max(0, seen - 0.25 + 0.1 * noise[1][f][y][x])
      end)
      local disparity = maps.volume(features, rows, columns, function(f, y, x)
        return 6 * noise[2][f][y][x] - 2
      end)
      map[eye][k] = {
        spacing = (shape.spacing or 1) * 2 ^ ((k - 1) / 4),
        activity = rounded(activity),
        disparity = shape.disparity and rounded(disparity) or nil,
      }
    end
  end
  return map
end

---A plain map of one feature and one row, for cases worked out on paper.
---@param left { [integer]: number, disparity: number[]? }
---@param right? number[]
function inputs.row_map(left, right)
  return maps.each_eye({ left = left, right = right }, function(row)
    local disparity = row.disparity and { { row.disparity } }
    return { { spacing = 1, activity = rounded { { { unpack(row) } } }, disparity = disparity } }
  end)
end

---A small stereo model, for images of some 40 pixels.
---@param changes? table<string, table> options to add, by layer
function inputs.model(changes)
  local function layer(type, options)
    return st[type](maps.with_defaults(changes and changes[type] or {}, options))
  end
  return st.model {
    layer("Pyramid", { size = false, levels = 3 }),
    layer("S1", { size = 7, wavelength = 3.5, sigma = 2.8 }),
    layer("D1", { range = 5 }),
    layer("C1", { size = 6, stride = 3 }),
    layer("S2", { templates = 5, size = 3 }),
    layer("D2", {}),
    layer("C2", {}),
  }
end

return inputs
