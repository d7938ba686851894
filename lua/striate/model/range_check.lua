---Refuses to fit on pairs whose disparities a layer's range cannot reach.
local Survey = require "striate.dataset.survey"
local errors = require "striate.errors"

local QUICK_PAIRS = 8

---@param data striate.Dataset of pairs
---@param size integer|integer[]|false as in `Pyramid`
---@param low number
---@param high number
---@param label string the layer whose range it is
return function(data, size, low, high, label)
  local survey
  -- Every fit on pairs comes here, so the full survey is taken only to confirm a suspicion.
  for _, pairs in ipairs { QUICK_PAIRS, Survey.DEFAULT_PAIRS } do
    survey = Survey.take(data, size, pairs)
    if not survey or not survey:is_mostly_outside(low, high) then
      return
    end
  end
  local given, found = ("{%g, %g}"):format(low, high), ("{%d, %d}"):format(survey:range())
  local problem = "most disparities lie outside range = %s; use range = %s"
  if not survey:is_mostly_outside(-high, -low) then
    problem = "the eyes look swapped for range = %s; exchange left and right, or use range = %s"
  end
  errors.raise(
    "%s: " .. problem .. " (fit with {check = false} to go on regardless)",
    label,
    given,
    found
  )
end
