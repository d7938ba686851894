---Tensor operations on nested lists, one value at a time.
local plain = {}

local function depth(nested)
  return type(nested) == "table" and 1 + depth(nested[1]) or 0
end

---Applies `operation` to the matching numbers of nested lists, which broadcast.
function plain.map(operation, ...)
  local operands, deepest, length = { ... }, 0, 1
  for _, operand in ipairs(operands) do
    deepest = math.max(deepest, depth(operand))
  end
  if deepest == 0 then
    return operation(...)
  end
  for i, operand in ipairs(operands) do
    operands[i] = depth(operand) < deepest and { operand } or operand
    length = math.max(length, #operands[i])
  end
  local results = {}
  for index = 1, length do
    local items = {}
    for i, operand in ipairs(operands) do
      items[i] = operand[math.min(index, #operand)]
    end
    results[index] = plain.map(operation, unpack(items))
  end
  return results
end

---Swaps the first two dimensions.
function plain.transpose(nested)
  local swapped = {}
  for column = 1, #nested[1] do
    swapped[column] = {}
    for row = 1, #nested do
      swapped[column][row] = nested[row][column]
    end
  end
  return swapped
end

---Replaces each line along `dim` with what `summarise` makes of it: a number or another line.
function plain.along(nested, dim, summarise)
  if depth(nested) == 1 then
    return summarise(nested)
  end
  local results = {}
  for i, item in ipairs(dim == 1 and plain.transpose(nested) or nested) do
    results[i] = plain.along(item, math.max(dim - 1, 1), summarise)
  end
  local gave_lines = depth(results) == depth(nested)
  return dim == 1 and gave_lines and plain.transpose(results) or results
end

function plain.sum(line)
  local total = 0
  for _, value in ipairs(line) do
    total = total + value
  end
  return total
end

---The indices of a line's values in sorted order; equal values keep theirs.
function plain.order(line, descending)
  local indices = {}
  for i = 1, #line do
    indices[i] = i
  end
  table.sort(indices, function(a, b)
    if line[a] == line[b] then
      return a < b
    end
    return (line[a] > line[b]) == descending
  end)
  return indices
end

function plain.matmul(a, b)
  local product = {}
  for i, row in ipairs(a) do
    product[i] = {}
    for j = 1, #b[1] do
      product[i][j] = 0
      for k, value in ipairs(row) do
        product[i][j] = product[i][j] + value * b[k][j]
      end
    end
  end
  return product
end

return plain
