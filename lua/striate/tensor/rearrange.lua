---The same values in another arrangement: transposed, picked or sorted.
local arguments = require "striate.tensor.arguments"
local errors = require "striate.errors"
local ffi = require "ffi"
local native = require "striate.native"
local option = require "striate.option"

---@class striate.Tensor
local Tensor = require "striate.tensor.class"

---A view whose dimensions are the listed ones of this tensor: `t:permute(3, 1, 2)`.
---@param ... integer|integer[]
---@return striate.Tensor
function Tensor:permute(...)
  local dims, listed = Tensor.dims(self), arguments.list(...)
  if #listed ~= dims then
    errors.raise("permute takes each of the %d dimensions, not %s", dims, option.format(listed))
  end
  local order = ffi.new("int[?]", dims)
  for i = 1, dims do
    order[i - 1] = arguments.dim(self, listed[i])
  end
  return Tensor.result("st_tensor_permute", self, order)
end

---A view with two dimensions swapped: the last two if none are given.
---@param first? integer
---@param second? integer
---@return striate.Tensor
function Tensor:transpose(first, second)
  local order = {}
  for dim = 1, Tensor.dims(self) do
    order[dim] = dim
  end
  if first == nil and second == nil then
    if #order < 2 then
      errors.raise "transpose takes two dimensions or more; t:reshape(-1, 1) makes a column"
    end
    first, second = -2, -1
  end
  first, second = arguments.dim(self, first) + 1, arguments.dim(self, second) + 1
  order[first], order[second] = second, first
  return self:permute(order)
end

---All values in one dimension.
---@return striate.Tensor
function Tensor:flatten()
  return Tensor.reshape(self, Tensor.count(self))
end

---Without one dimension of size 1, or without all of them.
---@param dim? integer
---@return striate.Tensor
function Tensor:squeeze(dim)
  if dim ~= nil then
    if Tensor.size(self, dim) ~= 1 then
      errors.raise("cannot squeeze dimension %d, whose size is %d, not 1", dim, self:size(dim))
    end
    return self:select(dim, 1)
  end
  local shape = {}
  for _, size in ipairs(Tensor.shape(self)) do
    shape[#shape + 1] = size ~= 1 and size or nil
  end
  return self:reshape(shape)
end

---With a new dimension of size 1, which becomes number `dim`.
---@param dim integer
---@return striate.Tensor
function Tensor:unsqueeze(dim)
  local shape = Tensor.shape(self)
  local dims = #shape + 1
  if not option.is_integer(dim) or dim == 0 or math.abs(dim) > dims then
    errors.raise("the new dimension must be from 1 to %d, not %s", dims, errors.describe(dim))
  end
  table.insert(shape, dim < 0 and dims + 1 + dim or dim, 1)
  return self:reshape(shape)
end

---A copy of the listed slices of a dimension, in the list's order.
---@param dim integer
---@param list any a list of indices, or a tensor of them
---@return striate.Tensor
function Tensor:index(dim, list)
  local axis, size = arguments.dim(Tensor.check(self), dim), self:size(dim)
  local listed = Tensor.is(list) and list:dims() == 1 and list:totable() or list
  if type(listed) ~= "table" or getmetatable(listed) ~= nil then
    errors.raise(
      "index takes a list of indices, or a tensor of one dimension, not %s",
      errors.describe(list)
    )
  end
  local indices = ffi.new("int64_t[?]", #listed)
  for i = 1, #listed do
    indices[i - 1] = arguments.index(listed[i], size, axis + 1)
  end
  native.make_room(4 * #listed * self:count() / math.max(size, 1))
  return Tensor.result("st_tensor_index", self, axis, indices, #listed)
end

---A copy with one dimension reversed.
---@param dim integer
---@return striate.Tensor
function Tensor:flip(dim)
  local size = Tensor.size(self, dim)
  if self:count() == 0 then
    return self:clone()
  end
  local reversed = native.array("int64_t", size)
  for i = 1, size do
    reversed[i - 1] = size - i
  end
  native.make_room(4 * self:count())
  return Tensor.result("st_tensor_index", self, arguments.dim(self, dim), reversed, size)
end

---@param tensor striate.Tensor
---@param dim integer
---@param count integer
---@param descending boolean
---@return striate.Tensor values, striate.Tensor indices
local function sorted(tensor, dim, count, descending)
  local axis = arguments.dim(Tensor.check(tensor), dim)
  local values, places =
    native.create_several("st_tensor", 2, "st_tensor_sort", tensor, axis, count, descending)
  return Tensor.wrap(values), Tensor.wrap(places) + 1
end

local SORT_OPTIONS = { descending = option.flag(false, "puts the greatest value first") }
local TOPK_OPTIONS = { smallest = option.flag(false, "takes the least values, least first") }

---The values in rising order, and the indices that they had. Equal values keep their order.
---@param dim? integer the last if left out
---@param options? { descending: boolean? }
---@return striate.Tensor values, striate.Tensor indices
function Tensor:sort(dim, options)
  local descending = option.read("sort", SORT_OPTIONS, options).descending
  return sorted(self, dim or -1, Tensor.size(self, dim or -1), descending)
end

---The `k` greatest values, greatest first, and their indices.
---@param k integer
---@param dim? integer the last if left out
---@param options? { smallest: boolean? }
---@return striate.Tensor values, striate.Tensor indices
function Tensor:topk(k, dim, options)
  local smallest = option.read("topk", TOPK_OPTIONS, options).smallest
  return sorted(self, dim or -1, arguments.size("topk's k", k), not smallest)
end
