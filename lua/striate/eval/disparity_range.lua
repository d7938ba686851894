---Finds the `range` that a model needs for some pairs.
local Dataset = require "striate.dataset.class"
local Survey = require "striate.dataset.survey"
local errors = require "striate.errors"
local option = require "striate.option"

local OPTIONS = {
  size = option.custom(
    256,
    "the base, as in Pyramid",
    "a whole number, {rows, columns} or false",
    function(value)
      return value == false or option.is_count(value) or option.is_list(value, option.is_count, 2)
    end
  ),
  pairs = option.count(Survey.DEFAULT_PAIRS, "the most pairs to look at, spread over the dataset"),
}

---It is where nearly all of their disparities lie, in base pixels.
---@param data striate.Dataset
---@param options? { size: integer|integer[]|false?, pairs: integer? }
---@return integer low, integer high
return function(data, options)
  local chosen = option.read("eval.disparity_range", OPTIONS, options)
  local survey = errors.about("eval.disparity_range", function()
    return Survey.take(Dataset.from(data), chosen.size, chosen.pairs)
      or errors.raise "too few edges match between the eyes; pairs must be rectified and not blank"
  end)
  return survey:range()
end
