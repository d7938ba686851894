---Neighbours and LLE in plain Lua, on lists of rows.
local list = require("spec.plain.maps").list

local manifold = {}

local function sum(count, term)
  local total = 0
  for i = 1, count do
    total = total + term(i)
  end
  return total
end

---1..count by rising key, and then by index.
local function order_by(keys)
  local order = list(#keys, function(i)
    return i
  end)
  table.sort(order, function(a, b)
    return keys[a] < keys[b] or keys[a] == keys[b] and a < b
  end)
  return order
end

local function matrix(size, entry)
  return list(size, function(i)
    return list(size, function(j)
      return entry(i, j)
    end)
  end)
end

function manifold.distance(a, b)
  return math.sqrt(sum(#a, function(i)
    return (a[i] - b[i]) ^ 2
  end))
end

---The `k` points nearest to `query`, which may be one of them and is then left out.
function manifold.nearest(query, points, k)
  local distances = list(#points, function(i)
    return points[i] == query and math.huge or manifold.distance(query, points[i])
  end)
  return { unpack(order_by(distances), 1, k) }
end

local function rotate(rows, p, q, cos, sin)
  for i = 1, #rows do
    rows[p][i], rows[q][i] =
      cos * rows[p][i] - sin * rows[q][i], sin * rows[p][i] + cos * rows[q][i]
  end
end

---Jacobi's rotations. Gives the eigenvalues of a symmetric matrix, and the vectors as rows.
local function eigen(a)
  local vectors = matrix(#a, function(i, j)
    return i == j and 1 or 0
  end)
  for _ = 1, 12 do
    for p = 1, #a do
      for q = p + 1, #a do
        local angle = a[p][q] == 0 and 0 or math.atan(2 * a[p][q] / (a[q][q] - a[p][p])) / 2
        local cos, sin = math.cos(angle), math.sin(angle)
        rotate(a, p, q, cos, sin)
        rotate(vectors, p, q, cos, sin)
        for _, row in ipairs(a) do
          row[p], row[q] = cos * row[p] - sin * row[q], sin * row[p] + cos * row[q]
        end
      end
    end
  end
  local values = list(#a, function(i)
    return a[i][i]
  end)
  return values, vectors
end

---The weights that rebuild `query`, by the numbers of its neighbours.
function manifold.weights(query, points, options)
  local k = options.neighbors
  local nearest = manifold.nearest(query, points, k)
  local values, vectors = eigen(matrix(k, function(i, j)
    return sum(#query, function(column)
      return (points[nearest[i]][column] - query[column])
        * (points[nearest[j]][column] - query[column])
    end)
  end))
  local ridge = (options.regularizer or 1e-3) * sum(k, function(i)
    return values[i]
  end)
  local weights, total = {}, 0
  for m, vector in ipairs(vectors) do
    local share = sum(k, function(i)
      return vector[i] / (values[m] + ridge)
    end)
    for i, point in ipairs(nearest) do
      weights[point] = (weights[point] or 0) + share * vector[i]
      total = total + share * vector[i]
    end
  end
  for point, weight in pairs(weights) do
    weights[point] = weight / total
  end
  return weights
end

---The weighted coordinates of each query's neighbours.
function manifold.interpolate(queries, points, coordinates, options)
  return list(#queries, function(row)
    local weights = manifold.weights(queries[row], points, options)
    return list(#coordinates[1], function(dim)
      return sum(#points, function(i)
        return (weights[i] or 0) * coordinates[i][dim]
      end)
    end)
  end)
end

---The coordinates of distinct points, and their eigenvalues.
function manifold.lle(points, options)
  local count = #points
  local residuals = list(count, function(i)
    local weights = manifold.weights(points[i], points, options)
    weights[i] = -1
    return weights
  end)
  local values, vectors = eigen(matrix(count, function(i, j)
    return sum(count, function(row)
      return (residuals[row][i] or 0) * (residuals[row][j] or 0)
    end)
  end))

  local order, coordinates, lowest = order_by(values), {}, {}
  for dim = 1, options.dims do
    local vector = vectors[order[dim + 1]]
    local sign = math.max(unpack(vector)) > -math.min(unpack(vector)) and 1 or -1
    for i = 1, count do
      coordinates[i] = coordinates[i] or {}
      coordinates[i][dim] = sign * math.sqrt(count) * vector[i]
    end
    lowest[dim] = values[order[dim + 1]]
  end
  return coordinates, lowest
end

return manifold
