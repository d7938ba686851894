---Round numbers along a scale.
local ticks = {}

---1, 2 or 5 times a power of ten, of which at most `most` fit in `span`.
---@param span number
---@param most number
---@return number
function ticks.step(span, most)
  local power = 10 ^ math.floor(math.log10(span / most))
  for _, factor in ipairs { 1, 2, 5 } do
    if span / (factor * power) <= most then
      return factor * power
    end
  end
  return 10 * power
end

---@param low number
---@param high number
---@param most number steps
---@return number[]
function ticks.within(low, high, most)
  local step, values = ticks.step(high - low, most), {}
  local first, last = math.ceil(low / step - 1e-6), math.floor(high / step + 1e-6)
  for i = 0, last - first do
    values[i + 1] = first + i == 0 and 0 or (first + i) * step -- never -0
  end
  return values
end

---Powers of ten; with 2 and 5 times each if they are few, and plain round numbers if still so.
---@param low number above 0
---@param high number
---@param most number steps
---@return number[]
function ticks.logarithmic(low, high, most)
  local decades, values = math.log10(high / low), {}
  local factors = 3 * decades <= most and { 1, 2, 5 } or { 1 }
  for power = math.floor(math.log10(low)), math.log10(high), math.ceil(decades / most) do
    for _, factor in ipairs(factors) do
      local value = factor * 10 ^ power
      values[#values + 1] = value >= low and value <= high and value or nil
    end
  end
  return (#values >= 3 or decades > 1) and values or ticks.within(low, high, most)
end

return ticks
