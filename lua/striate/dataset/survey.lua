---Where the disparities of a dataset's pairs lie.
local Tensor = require "striate.tensor"
local ffi = require "ffi"

---@class striate.Survey
---@field disparities striate.Tensor of the sure matches, in base pixels and rising order
---@field error number how far a right match may be off
local Survey = {}
Survey.__index = Survey

Survey.DEFAULT_PAIRS = 100

local FEWEST_MATCHES = 8
local FEWEST_A_PAIR = 2 -- unrelated photographs give about one in every second pair
local TAIL = 0.01 -- the share at each end that may be wrong matches
local ALLOWANCE = 0.1 -- of the span, added at each end for slanted surfaces, which seldom match

---@param data striate.Dataset
---@param size integer|integer[]|false as in `Pyramid`
---@param pairs integer the most to look at
---@return striate.Survey? nil if the eyes have too little in common to tell
function Survey.take(data, size, pairs)
  local plan = ffi.new("st_survey", {
    pairs = pairs,
    base_side = type(size) == "number" and size or 0,
    base_columns = type(size) == "table" and size[2] or 0,
  })
  local slot = ffi.new "double[1]"
  local disparities = Tensor.result("st_dataset_survey", data, plan, slot)
  if disparities:count() < math.max(FEWEST_MATCHES, FEWEST_A_PAIR * math.min(pairs, data.size)) then
    return nil
  end
  return setmetatable({ disparities = disparities, error = slot[0] }, Survey)
end

---Whole numbers between which nearly all disparities lie.
---@return integer low, integer high
function Survey:range()
  local count = self.disparities:count()
  local skipped = math.floor(TAIL * count)
  local low, high = self.disparities[1 + skipped], self.disparities[count - skipped]
  local margin = self.error + ALLOWANCE * (high - low)
  return math.floor(low - margin), 0 - math.floor(-high - margin) -- math.ceil could give -0
end

---Whether most disparities are surely not from `low` to `high`.
---@param low number
---@param high number
---@return boolean
function Survey:is_mostly_outside(low, high)
  local outside = self.disparities:lt(low - self.error) + self.disparities:gt(high + self.error)
  return outside:mean() > 0.5
end

return Survey
