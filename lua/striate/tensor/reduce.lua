---Sums, extremes and other summaries: a tensor along one dimension, or a number for the whole.
local arguments = require "striate.tensor.arguments"
local errors = require "striate.errors"
local native = require "striate.native"
local option = require "striate.option"

---@class striate.Tensor
local Tensor = require "striate.tensor.class"

local C = native.C

local REDUCTION_OPTIONS = {
  keep = option.flag(false, "keeps the dimension, with size 1, so that the result broadcasts"),
}

---@alias striate.Reduction fun(self: striate.Tensor, dim?: integer, options?: { keep: boolean? }): any

---@param name string
---@param reduction integer
---@param gives_places? boolean which the engine counts from 0
---@return striate.Reduction
local function reducer(name, reduction, gives_places)
  ---@param dim? integer the dimension that is reduced; all of them if left out
  ---@param options? { keep: boolean? }
  ---@return striate.Tensor|number result a number if `dim` is left out
  return function(self, dim, options)
    Tensor.check(self)
    local keep = options ~= nil and option.read(name, REDUCTION_OPTIONS, options).keep
    if dim == nil then
      local whole = native.number("double", "st_tensor_reduce_all", reduction, self)
      return gives_places and whole + 1 or whole
    end
    local axis = arguments.dim(self, dim)
    local reduced = Tensor.result("st_tensor_reduce", reduction, self, axis)
    reduced = gives_places and reduced + 1 or reduced
    return keep and reduced:unsqueeze(axis + 1) or reduced
  end
end

---The sum, worked out in double precision.
Tensor.sum = reducer("sum", C.ST_REDUCE_SUM)

---The mean.
Tensor.mean = reducer("mean", C.ST_REDUCE_MEAN)

---The Euclidean norm.
Tensor.norm = reducer("norm", C.ST_REDUCE_NORM)

---The variance, over n - 1.
Tensor.var = reducer("var", C.ST_REDUCE_VARIANCE)

---The standard deviation, over n - 1.
Tensor.std = reducer("std", C.ST_REDUCE_DEVIATION)

---The least value.
Tensor.min = reducer("min", C.ST_REDUCE_MIN)

---The greatest value.
Tensor.max = reducer("max", C.ST_REDUCE_MAX)

---The index of the first least value. Without `dim` it counts in row-major order.
Tensor.argmin = reducer("argmin", C.ST_REDUCE_ARGMIN, true)

---The index of the first greatest value. Without `dim` it counts in row-major order.
Tensor.argmax = reducer("argmax", C.ST_REDUCE_ARGMAX, true)

---The middle value, or the mean of the two middle ones.
---@param dim? integer all values if left out
---@return any result a tensor, or a number if `dim` is left out
function Tensor:median(dim)
  if dim == nil then
    return Tensor.flatten(self):median(1):item()
  end
  local sorted, length = Tensor.sort(self, dim), self:size(dim)
  if length == 0 then
    errors.raise "there are no values to take the median of"
  end
  local middle = sorted:narrow(dim, math.ceil(length / 2), 2 - length % 2):mean(dim)
  local last = sorted:select(dim, length)
  return last:isnan():where(last, middle)
end

---Whether no value is 0.
---@return boolean
function Tensor:all()
  return Tensor.check(self):eq(0):sum() == 0
end

---Whether some value is not 0.
---@return boolean
function Tensor:any()
  return Tensor.check(self):ne(0):sum() > 0
end

---Whether two tensors, on any devices, have one shape and no values further apart than `tolerance`.
---@param other striate.Tensor
---@param tolerance? number 0 if left out
---@return boolean
function Tensor:equal(other, tolerance)
  Tensor.check(other, "equal's argument")
  arguments.number("the tolerance", tolerance or 0)
  if arguments.describe_shape(Tensor.shape(self)) ~= arguments.describe_shape(other:shape()) then
    return false
  end
  other = other:to(self:device())
  local same = self:eq(other) -- infinities are equal, though their difference is NaN
  return (tolerance and same + (self - other):abs():le(tolerance) or same):all()
end

---The sum of the products of two vectors.
---@param other striate.Tensor
---@return number
function Tensor:dot(other)
  if Tensor.dims(self) ~= 1 or Tensor.check(other, "dot's argument"):dims() ~= 1 then
    errors.raise "dot takes two tensors of one dimension; use matmul for matrices"
  end
  return self:matmul(other):item()
end
