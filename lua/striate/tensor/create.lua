---Ways to make a tensor. All but `cat` and `stack` make it on the CPU.
local Tensor = require "striate.tensor"
local arguments = require "striate.tensor.arguments"
local errors = require "striate.errors"
local ffi = require "ffi"
local native = require "striate.native"
local option = require "striate.option"

local C = native.C

local create = {}

create.is_tensor = Tensor.is

---The shape that the first item at each depth implies.
---@param nested any
---@return integer[]
local function implied_shape(nested)
  local shape = {}
  while type(nested) == "table" and getmetatable(nested) == nil and #shape <= C.ST_MAX_DIMS do
    shape[#shape + 1] = #nested
    if #nested == 0 and next(nested) ~= nil then
      errors.raise "a tensor is made from lists of numbers, not from a table with names"
    end
    nested = nested[1]
  end
  return shape
end

---A tensor of the numbers in nested lists, or a copy of a tensor.
---@param nested table|number
---@return striate.Tensor
function create.tensor(nested)
  if Tensor.is(nested) then
    return Tensor.empty(Tensor.shape(nested --[[@as any]])):copy(nested --[[@as any]])
  end
  local shape = implied_shape(nested)
  local tensor = Tensor.empty(shape)
  local values, filled, path = native.array("float", tensor:count()), 0, {}

  local function refuse(depth, expected, found)
    local place = depth == 0 and "it" or ("item [%s]"):format(table.concat(path, "][", 1, depth))
    errors.raise(
      "st.tensor takes even lists of numbers: %s must be %s, not %s",
      place,
      expected,
      found
    )
  end

  local function flatten(item, depth)
    local size = shape[depth + 1]
    if not size then
      if type(item) ~= "number" then
        refuse(depth, "a number", errors.describe(item))
      end
      values[filled], filled = item, filled + 1
    elseif type(item) ~= "table" or getmetatable(item) ~= nil then
      refuse(depth, "a list of " .. size, errors.describe(item))
    elseif #item ~= size then
      refuse(depth, "a list of " .. size, "one of " .. #item)
    else
      for i = 1, size do
        path[depth + 1] = i
        flatten(item[i], depth + 1)
      end
    end
  end

  flatten(nested, 0)
  native.call("st_tensor_write", tensor, values)
  return tensor
end

---A tensor with one value throughout: `st.full({2, 3}, 0.5)`.
---@param shape integer[]
---@param value number
---@return striate.Tensor
function create.full(shape, value)
  return Tensor.empty(shape):fill(value)
end

---A tensor of zeros: `st.zeros(2, 3)`.
---@param ... integer|integer[] the shape
---@return striate.Tensor
function create.zeros(...)
  return create.full(arguments.list(...), 0)
end

---A tensor of ones: `st.ones(2, 3)`.
---@param ... integer|integer[] the shape
---@return striate.Tensor
function create.ones(...)
  return create.full(arguments.list(...), 1)
end

local SEED = option.seed()

-- Calls with no seed differ from each other, and yet a script gives the same numbers on every run.
local unseeded_calls = 0

---@param distribution integer
---@param shape integer[]
---@param seed integer
---@param stream integer
---@return striate.Tensor
local function draw_stream(distribution, shape, seed, stream)
  local dims, sizes, count = arguments.shape(shape)
  native.make_room(4 * count)
  return Tensor.result("st_tensor_random", distribution, seed, stream, dims, sizes)
end

---@param distribution integer
---@param ... any a shape as a list and perhaps a seed, or separate sizes
---@return striate.Tensor
local function draw(distribution, ...)
  local shape, seed = ...
  if type(shape) ~= "table" then
    shape, seed = arguments.list(...), nil
  end
  local stream = 0
  if seed == nil then
    unseeded_calls = unseeded_calls + 1
    seed, stream = SEED.default, unseeded_calls
  elseif not SEED.accepts(seed) then
    errors.raise("the seed must be %s, not %s", SEED.expected, errors.describe(seed))
  end
  return draw_stream(distribution, shape, seed, stream)
end

---Uniform values for the package's own random choices. `stream` tells apart the users of a seed.
---@param shape integer[]
---@param seed integer
---@param stream integer
---@return striate.Tensor
function create.uniform(shape, seed, stream)
  return draw_stream(C.ST_UNIFORM, shape, seed, stream)
end

---Uniform values in [0, 1): `st.rand({2, 3}, seed)` or `st.rand(2, 3)`.
---@param ... integer|integer[]
---@return striate.Tensor
function create.rand(...)
  return draw(C.ST_UNIFORM, ...)
end

---Standard normal values: `st.randn({2, 3}, seed)` or `st.randn(2, 3)`.
---@param ... integer|integer[]
---@return striate.Tensor
function create.randn(...)
  return draw(C.ST_NORMAL, ...)
end

---The numbers of `for i = first, last, step`, so `last` is included. `st.arange(n)` is 1 to n.
---@param first number
---@param last? number
---@param step? number
---@return striate.Tensor
function create.arange(first, last, step)
  if last == nil then
    first, last = 1, first
  end
  step = step or 1
  if not option.is_list({ first, last, step }, option.is_finite, 3) or step == 0 then
    errors.raise "st.arange takes finite numbers: first, last and a step that is not 0"
  end
  -- The allowance keeps a last value that only rounding would lose, as in 0 to 0.3 by 0.1.
  local count = math.max(math.floor((last - first) / step + 1e-9) + 1, 0)
  native.make_room(4 * arguments.size("the length of a range", count))
  return Tensor.result("st_tensor_range", first, step, count)
end

---`count` evenly spaced numbers from `first` to `last`.
---@param first number
---@param last number
---@param count integer
---@return striate.Tensor
function create.linspace(first, last, count)
  if not option.is_list({ first, last }, option.is_finite, 2) or not option.is_count(count) then
    errors.raise "st.linspace takes two finite numbers and a count of 1 or more"
  end
  native.make_room(4 * count)
  return Tensor.result("st_tensor_range", first, (last - first) / math.max(count - 1, 1), count)
end

---The identity matrix.
---@param size integer
---@return striate.Tensor
function create.eye(size)
  local indices = create.arange(arguments.size("the size of st.eye", size))
  return indices:unsqueeze(2):eq(indices)
end

---@param name string
---@param list any
local function check_parts(name, list)
  if not option.is_list(list, Tensor.is) or #list == 0 then
    errors.raise("%s takes a list of one or more tensors, not %s", name, option.format(list))
  end
end

---Joins tensors along a dimension that they have.
---@param list striate.Tensor[]
---@param dim? integer 1 if left out
---@return striate.Tensor
function create.cat(list, dim)
  check_parts("st.cat", list)
  local parts, count = ffi.new("const st_tensor *[?]", #list), 0
  for i, part in ipairs(list) do
    parts[i - 1], count = part.handle, count + part:count()
  end
  native.make_room(4 * count)
  local axis = arguments.dim(list[1], dim or 1)
  return Tensor.result("st_tensor_join", native.pointing_into(parts, list), #list, axis)
end

---Joins tensors of one shape along a new dimension.
---@param list striate.Tensor[]
---@param dim? integer 1 if left out
---@return striate.Tensor
function create.stack(list, dim)
  check_parts("st.stack", list)
  local slices, first_shape = {}, arguments.describe_shape(list[1]:shape())
  for i, part in ipairs(list) do
    local shape = arguments.describe_shape(part:shape())
    if shape ~= first_shape then
      errors.raise("cannot stack tensor 1 (%s) and tensor %d (%s)", first_shape, i, shape)
    end
    slices[i] = part:unsqueeze(dim or 1)
  end
  return create.cat(slices, dim)
end

return create
