---Element-wise operations and matrix products. An operand may be a tensor or a number, and tensors
---of different shapes broadcast.
local errors = require "striate.errors"
local ffi = require "ffi"
local native = require "striate.native"

---@class striate.Tensor
local Tensor = require "striate.tensor.class"

local C = native.C

local Operands = ffi.typeof "st_operand[3]"

---@alias striate.Operand striate.Tensor|number

---@param operation integer
---@param ... striate.Operand
---@return striate.Tensor
local function apply(operation, ...)
  local count, operands, largest = select("#", ...), Operands(), 0
  for i = 1, count do
    local operand = select(i, ...)
    if Tensor.is(operand) then
      operands[i - 1].tensor, largest = operand.handle, math.max(largest, operand:count())
    elseif type(operand) == "number" then
      operands[i - 1].number = operand
    else
      errors.raise("a tensor combines with a tensor or a number, not %s", errors.describe(operand))
    end
  end
  native.make_room(4 * largest)
  local result = Tensor.result("st_tensor_apply", operation, operands, count)
  return result -- no tail call: `operands` does not keep the tensors alive, but the arguments do
end

---@param operation integer
---@return fun(self: striate.Tensor): striate.Tensor
local function unary(operation)
  ---@return striate.Tensor
  return function(self)
    return apply(operation, Tensor.check(self))
  end
end

---@param operation integer
---@return fun(a: striate.Operand, b: striate.Operand): striate.Tensor
local function binary(operation)
  ---@param other striate.Operand
  ---@return striate.Tensor
  return function(self, other)
    return apply(operation, self, other)
  end
end

---The absolute values.
Tensor.abs = unary(C.ST_OP_ABS)

----1, 0 or 1 for each value.
Tensor.sign = unary(C.ST_OP_SIGN)

---Rounds each value down.
Tensor.floor = unary(C.ST_OP_FLOOR)

---Rounds each value up.
Tensor.ceil = unary(C.ST_OP_CEIL)

---Rounds each value to the nearest whole number, and a half to the even one.
Tensor.round = unary(C.ST_OP_ROUND)

---The square roots.
Tensor.sqrt = unary(C.ST_OP_SQRT)

---e to the power of each value.
Tensor.exp = unary(C.ST_OP_EXP)

---The natural logarithms.
Tensor.log = unary(C.ST_OP_LOG)

---The sines of values in radians.
Tensor.sin = unary(C.ST_OP_SIN)

---The cosines of values in radians.
Tensor.cos = unary(C.ST_OP_COS)

---The tangents of values in radians.
Tensor.tan = unary(C.ST_OP_TAN)

---The hyperbolic tangents.
Tensor.tanh = unary(C.ST_OP_TANH)

---1 / (1 + exp(-x)) of each value.
Tensor.sigmoid = unary(C.ST_OP_SIGMOID)

---1 where a value is NaN, and 0 elsewhere.
Tensor.isnan = unary(C.ST_OP_IS_NAN)

---1 where a value is neither infinite nor NaN, and 0 elsewhere.
Tensor.isfinite = unary(C.ST_OP_IS_FINITE)

Tensor.__unm = unary(C.ST_OP_NEGATE)
Tensor.__add = binary(C.ST_OP_ADD)
Tensor.__sub = binary(C.ST_OP_SUBTRACT)
Tensor.__mul = binary(C.ST_OP_MULTIPLY)
Tensor.__div = binary(C.ST_OP_DIVIDE)
Tensor.__mod = binary(C.ST_OP_MODULO)
Tensor.__pow = binary(C.ST_OP_POWER)

---Each value to a power, as `t ^ other`.
Tensor.pow = Tensor.__pow

---`y:atan2(x)` is the angle of each point (x, y), from -pi to pi.
Tensor.atan2 = binary(C.ST_OP_ATAN2)

---The lesser of the two values at each place.
Tensor.minimum = binary(C.ST_OP_MINIMUM)

---The greater of the two values at each place.
Tensor.maximum = binary(C.ST_OP_MAXIMUM)

---1 where a value is less than the other, and 0 elsewhere.
Tensor.lt = binary(C.ST_OP_LESS)

---1 where a value is at most the other, and 0 elsewhere.
Tensor.le = binary(C.ST_OP_LESS_EQUAL)

---1 where a value equals the other, and 0 elsewhere.
Tensor.eq = binary(C.ST_OP_EQUAL)

---1 where a value differs from the other, and 0 elsewhere.
Tensor.ne = binary(C.ST_OP_NOT_EQUAL)

---1 where a value is greater than the other, and 0 elsewhere.
---@param other striate.Operand
---@return striate.Tensor
function Tensor:gt(other)
  return Tensor.lt(other --[[@as any]], self)
end

---1 where a value is at least the other, and 0 elsewhere.
---@param other striate.Operand
---@return striate.Tensor
function Tensor:ge(other)
  return Tensor.le(other --[[@as any]], self)
end

---Keeps each value within the bounds, either of which may be nil.
---@param low? striate.Operand
---@param high? striate.Operand
---@return striate.Tensor
function Tensor:clamp(low, high)
  if type(low) == "number" and type(high) == "number" and low > high then
    errors.raise("clamp's low bound (%g) is above its high one (%g)", low, high)
  end
  return apply(C.ST_OP_CLAMP, Tensor.check(self), low or -math.huge, high or math.huge)
end

---`mask:where(a, b)` has a's values where the mask is not 0, and b's elsewhere.
---@param if_true striate.Operand
---@param if_false striate.Operand
---@return striate.Tensor
function Tensor:where(if_true, if_false)
  return apply(C.ST_OP_WHERE, Tensor.check(self), if_true, if_false)
end

---The product of matrices, of a matrix and a vector, or of two stacks of matrices.
---@param other striate.Tensor
---@return striate.Tensor
function Tensor:matmul(other)
  Tensor.check(self)
  return Tensor.result("st_tensor_matmul", self, Tensor.check(other, "matmul's argument"))
end
