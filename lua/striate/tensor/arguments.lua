---Checks of the shapes, dimensions and indices that tensors are given.
local errors = require "striate.errors"
local ffi = require "ffi"
local option = require "striate.option"

local arguments = {}

local Integers = ffi.typeof "int64_t[?]"

---@param value any
---@return boolean
function arguments.is_size(value)
  return type(value) == "number" and value % 1 == 0 and value >= 0 and value <= 2 ^ 53
end

---@param shape integer[]
---@return string
function arguments.describe_shape(shape)
  return #shape == 0 and "a single value" or table.concat(shape, " x ")
end

---The list that was given either as one table or as separate arguments.
---@param ... any
---@return table
function arguments.list(...)
  local first = ...
  if select("#", ...) == 1 and type(first) == "table" and getmetatable(first) == nil then
    return first
  end
  for i = 1, select("#", ...) do
    if select(i, ...) == nil then
      errors.raise("argument %d is nil, where a number is needed", i)
    end
  end
  return { ... }
end

---A shape as the engine takes it.
---@param shape any
---@return integer dims, ffi.cdata* sizes, number count
function arguments.shape(shape)
  if not option.is_list(shape, arguments.is_size) then
    errors.raise(
      "a shape is whole numbers of 0 or more, such as {2, 3}, not %s",
      option.format(shape)
    )
  end
  local sizes, count = Integers(#shape), 1
  for dim, size in ipairs(shape) do
    sizes[dim - 1] = size
    count = count * size
  end
  return #shape, sizes, count
end

---A dimension as the engine counts it, from 0. The last is also called -1.
---@param tensor striate.Tensor
---@param dim any
---@return integer
function arguments.dim(tensor, dim)
  local dims = tensor:dims()
  if not option.is_integer(dim) or dim == 0 or math.abs(dim) > dims then
    errors.raise(
      "a tensor of %s has no dimension %s%s",
      arguments.describe_shape(tensor:shape()),
      errors.describe(dim),
      dims > 0 and "; use 1 to " .. dims or ""
    )
  end
  return dim < 0 and dims + dim or dim - 1
end

---An index as the engine counts it, from 0.
---@param index any
---@param size integer
---@param dim integer for the message
---@return integer
function arguments.index(index, size, dim)
  if not arguments.is_size(index) or index < 1 or index > size then
    local advice = size > 0 and ("use 1 to %d"):format(size) or "it is empty"
    errors.raise("dimension %d has no index %s; %s", dim, errors.describe(index), advice)
  end
  return index - 1
end

---@param name string
---@param value any
---@return number
function arguments.number(name, value)
  if type(value) ~= "number" then
    errors.raise("%s must be a number, not %s", name, errors.describe(value))
  end
  return value
end

---@param name string
---@param value any
---@return integer
function arguments.size(name, value)
  if not arguments.is_size(value) then
    errors.raise("%s must be a whole number of 0 or more, not %s", name, errors.describe(value))
  end
  return value
end

return arguments
