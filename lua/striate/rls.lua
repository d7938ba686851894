---Regularised least squares: ridge regression on one-against-all targets, as a classifier.
local Tensor = require "striate.tensor"
local errors = require "striate.errors"
local ffi = require "ffi"
local labelling = require "striate.labels"
local native = require "striate.native"
local option = require "striate.option"

local OPTIONS = {
  lambda = option.custom(
    nil,
    "the penalty on the squared weights; chosen by leave-one-out error if left out",
    "a number above 0",
    function(value)
      return option.is_finite(value) and value > 0
    end
  ),
}

---All but `options` is set by `fit`.
---@class striate.RLS
---@field options { lambda: number? }
---@field classes striate.Label[] in the order of the weights' rows and the scores' columns
---@field lambda number the penalty that was used
---@field mean striate.Tensor
---@field rounding striate.Tensor
---@field weights striate.Tensor
---@field bias striate.Tensor
local RLS = { __name = "classifier" }
RLS.__index = RLS

---@param self any
---@param method string
local function check_call(self, method)
  if getmetatable(self) ~= RLS then
    errors.raise("RLS: call %s with a colon, as in rls:%s(...)", method, method)
  elseif method ~= "fit" and not self.weights then
    errors.raise("RLS: call fit(rows, labels) before %s", method)
  end
end

---@param self striate.RLS
---@param rows striate.Tensor
---@param labels striate.Label[]
local function fit(self, rows, labels)
  local classes, numbered = labelling.of_rows(rows, labels)
  local lambda = ffi.new("double[1]", self.options.lambda or 0)
  local mean, rounding, weights, bias =
    native.create_several("st_tensor", 4, "st_rls_fit", rows, numbered, lambda)
  self.classes, self.lambda = classes.names, lambda[0]
  self.mean, self.rounding = Tensor.wrap(mean), Tensor.wrap(rounding)
  self.weights, self.bias = Tensor.wrap(weights), Tensor.wrap(bias)
end

---Fits afresh, on the rows' device.
---@param rows striate.Tensor N x D
---@param labels striate.Label[] one label for each row
---@return striate.RLS self
function RLS:fit(rows, labels)
  check_call(self, "fit")
  errors.about("RLS", fit, self, rows, labels)
  return self
end

---Each row's output for each of `classes`: near 1 for its own class and near -1 for the others.
---@param rows striate.Tensor N x D
---@return striate.Tensor
function RLS:scores(rows)
  check_call(self, "scores")
  return errors.about("RLS", function()
    Tensor.check(rows, "the rows")
    return Tensor.result("st_rls_apply", rows, self.mean, self.rounding, self.weights) + self.bias
  end)
end

---The label with the highest score, for each row.
---@param rows striate.Tensor N x D
---@return striate.Label[]
function RLS:predict(rows)
  check_call(self, "predict")
  local predicted = self:scores(rows):argmax(2):reshape(-1):totable()
  for row, place in ipairs(predicted) do
    predicted[row] = self.classes[place]
  end
  return predicted
end

---Moves what was fitted.
---@param device striate.Device
---@return striate.RLS self
function RLS:to(device)
  check_call(self, "to")
  self.mean, self.rounding, self.weights, self.bias =
    self.mean:to(device), self.rounding:to(device), self.weights:to(device), self.bias:to(device)
  return self
end

---@return string
function RLS:__tostring()
  if not self.weights then
    return "RLS, not fitted"
  end
  local format = "RLS of %d values to %d classes, lambda = %.4g"
  return format:format(self.mean:count(), #self.classes, self.lambda)
end

---@param options? { lambda: number? }
---@return striate.RLS
return function(options)
  return setmetatable({ options = option.read("RLS", OPTIONS, options) }, RLS)
end
