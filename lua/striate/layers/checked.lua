---Calls the functions of a user's layer, and refuses what they give if it could spoil later layers.
local Map = require "striate.map"
local Tensor = require "striate.tensor"
local errors = require "striate.errors"
local option = require "striate.option"
local pairs = require "striate.pairs"

local checked = {}

---@param work function the one to blame
---@param values striate.Tensor?
---@param name string
local function require_finite(work, values, name)
  if values and not option.is_finite(values:sum()) then
    errors.blame(work, "it gave %s with values that are not finite (NaN or infinity)", name)
  end
end

---@param work function
---@param result any
---@param input striate.Map
---@return striate.Map
function checked.map(work, result, input)
  if not Map.is(result) then
    local advice = "make one with map:transform or st.map, or declare output = 'vector'"
    errors.blame(work, "it must return a map, not %s; %s", errors.describe(result), advice)
  end
  require_finite(work, result.values.activity, "activity")
  require_finite(work, result.values.disparity, "disparity")
  return result:descended_from(input):to(input.values.activity:device())
end

---@param work function
---@param result any
---@param input striate.Map
---@return striate.Tensor
function checked.vector(work, result, input)
  if not Tensor.is(result) or result:dims() ~= 1 or result:count() == 0 then
    errors.blame(work, "it must return a vector, not %s", Map.describe_result(result))
  end
  require_finite(work, result, "a vector")
  return result:to(input.values.activity:device()):clone()
end

---@param work function
---@param result any
---@param input striate.Tensor
---@return striate.Tensor
function checked.rows(work, result, input)
  local count = input:size(1)
  if not Tensor.is(result) or result:dims() ~= 2 or result:size(1) ~= count then
    errors.blame(work, "it must return %d x D rows, not %s", count, Map.describe_result(result))
  end
  require_finite(work, result, "rows")
  return result:to(input:device()):clone()
end

---@param work function
---@param value any
---@param name string
---@return any copy which the user's code cannot change
local function learned_copy(work, value, name)
  if Tensor.is(value) then
    require_finite(work, value, name)
    return value:clone()
  elseif type(value) == "table" and getmetatable(value) == nil then
    local copy = {}
    for key, item in pairs(value) do
      copy[key] = learned_copy(work, item, name)
    end
    return copy
  elseif type(value) == "number" and value ~= value then
    errors.blame(work, "it gave %s a value that is not a number (NaN)", name)
  elseif type(value) ~= "number" and type(value) ~= "string" and type(value) ~= "boolean" then
    local allowed = "tensors, numbers, strings, booleans and tables of them"
    errors.blame(work, "%s is %s, but a layer keeps only %s", name, errors.describe(value), allowed)
  end
  return value
end

---@param work function
---@param result any
---@param is_taken fun(name: string): boolean
---@return table<string, any>
function checked.learned(work, result, is_taken)
  if type(result) ~= "table" or getmetatable(result) ~= nil then
    local example = "return {weights = w}"
    errors.blame(
      work,
      "fit must return a table, as in %s, not %s",
      example,
      errors.describe(result)
    )
  end
  option.check_nesting(result)
  local learned = {}
  for name, value in pairs(result) do
    if type(name) ~= "string" or is_taken(name) then
      errors.blame(
        work,
        "fit cannot keep a value under %s; use another name",
        errors.describe(name)
      )
    end
    learned[name] = learned_copy(work, value, name)
  end
  return learned
end

return checked
