---The mean and the variance (over n - 1; 0 for one value) of a list, by Welford's method, which is
---exact for values that are all the same.
---@param values number[]
---@return number mean
---@return number variance
return function(values)
  local mean, squares = 0, 0
  for count, value in ipairs(values) do
    local step = value - mean
    mean = mean + step / count
    squares = squares + step * (value - mean)
  end
  return mean, squares / math.max(#values - 1, 1)
end
