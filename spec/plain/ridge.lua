---RLS in plain Lua, which really does leave each row out in turn.
local ridge = {}

local function dot(a, b)
  local sum = 0
  for i = 1, #a do
    sum = sum + a[i] * b[i]
  end
  return sum
end

---Gauss-Jordan elimination of a positive definite system, whose last columns become the solution.
local function eliminate(system)
  for pivot, top in ipairs(system) do
    for _, row in ipairs(system) do
      local factor = row == top and 1 - 1 / top[pivot] or row[pivot] / top[pivot]
      for j = pivot, #row do
        row[j] = row[j] - factor * top[j]
      end
    end
  end
end

local function mean_of(rows)
  local mean = {}
  for _, row in ipairs(rows) do
    for j, value in ipairs(row) do
      mean[j] = (mean[j] or 0) + value / #rows
    end
  end
  return mean
end

local function less(row, mean)
  local result = {}
  for j, value in ipairs(row) do
    result[j] = value - mean[j]
  end
  return result
end

---Solves (XX' + lambda I) A = Y for centred X and Y, and gives the function from a row to scores.
local function solve(rows, targets, lambda)
  local mean, bias = mean_of(rows), mean_of(targets)
  local centred, system = {}, {}
  for i, row in ipairs(rows) do
    centred[i] = less(row, mean)
  end
  for i = 1, #rows do
    system[i] = {}
    for j = 1, #rows do
      system[i][j] = dot(centred[i], centred[j]) + (i == j and lambda or 0)
    end
    for c, target in ipairs(less(targets[i], bias)) do
      system[i][#rows + c] = target
    end
  end
  eliminate(system)

  return function(row)
    local scores, offset = { unpack(bias) }, less(row, mean)
    for i = 1, #rows do
      local product = dot(offset, centred[i])
      for c = 1, #scores do
        scores[c] = scores[c] + product * system[i][#rows + c]
      end
    end
    return scores
  end
end

local function without(list, index)
  local rest = { unpack(list) }
  table.remove(rest, index)
  return rest
end

local function best_lambda(rows, targets)
  local mean, mean_eigenvalue = mean_of(rows), 0
  for _, row in ipairs(rows) do
    mean_eigenvalue = mean_eigenvalue + dot(less(row, mean), less(row, mean)) / #rows
  end
  local best, least = nil, math.huge
  for step = 0, 19 do
    local lambda, total = mean_eigenvalue * 10 ^ (-4 + 6 * step / 19), 0
    for i, row in ipairs(rows) do
      local residual = less(solve(without(rows, i), without(targets, i), lambda)(row), targets[i])
      total = total + dot(residual, residual)
    end
    if total < least then
      best, least = lambda, total
    end
  end
  return best
end

---Fits lists of rows with labels 1..classes. Gives the function from a row to scores, and lambda.
function ridge.fit(rows, labels, classes, lambda)
  local targets = {}
  for i, label in ipairs(labels) do
    targets[i] = {}
    for c = 1, classes do
      targets[i][c] = label == c and 1 or -1
    end
  end
  lambda = lambda or best_lambda(rows, targets)
  return solve(rows, targets, lambda), lambda
end

return ridge
