---The unpaired, two-sided t-test.
local Tensor = require "striate.tensor"
local errors = require "striate.errors"
local moments = require "striate.eval.moments"
local native = require "striate.native"
local option = require "striate.option"

local OPTIONS = {
  welch = option.flag(false, "allow unequal variances, by Welch's test in place of Student's"),
}

---@param given any a list, or a tensor of one dimension
---@param which string
---@return { count: integer, mean: number, variance: number }
local function summarise(given, which)
  local list = Tensor.is(given) and given:dims() == 1 and given:totable() or given
  if type(list) ~= "table" or getmetatable(list) ~= nil then
    errors.raise("ttest: the %s sample must be a list, not %s", which, errors.describe(given))
  elseif #list < 2 then
    errors.raise("ttest: the %s sample must list 2 numbers or more, not %d", which, #list)
  end
  for i = 1, #list do
    if not option.is_finite(list[i]) or math.abs(list[i]) > 1e100 then
      local format = "ttest: item %d of the %s sample must be a finite number within 1e100, not %s"
      errors.raise(format, i, which, errors.describe(list[i]))
    end
  end
  local mean, variance = moments(list)
  return { count = #list, mean = mean, variance = variance }
end

---Two samples that do not vary give t = 0 and p = 1 if they agree, and else an infinite t and p = 0.
---@param first number[]|striate.Tensor
---@param second number[]|striate.Tensor
---@param options? { welch: boolean? }
---@return { t: number, df: number, p: number } result t is positive if the first mean is larger
return function(first, second, options)
  local welch = option.read("ttest", OPTIONS, options).welch
  local a, b = summarise(first, "first"), summarise(second, "second")

  local df = a.count + b.count - 2
  local pooled = ((a.count - 1) * a.variance + (b.count - 1) * b.variance) / df
  local squared_error = pooled / a.count + pooled / b.count
  if welch and squared_error > 0 then
    squared_error = a.variance / a.count + b.variance / b.count
    local share = a.variance / a.count / squared_error
    df = 1 / (share ^ 2 / (a.count - 1) + (1 - share) ^ 2 / (b.count - 1))
  end
  local t = a.mean == b.mean and 0 or (a.mean - b.mean) / math.sqrt(squared_error)
  return { t = t, df = df, p = native.C.st_student_tails(t, df) }
end
