---The marks that say whether bars differ.
local Tensor = require "striate.tensor"
local errors = require "striate.errors"
local option = require "striate.option"
local ttest = require "striate.eval.ttest"

---@class striate.Mark
---@field text string
---@field first integer a bar, counted through all groups
---@field last integer

local LEVELS = { { 0.001, "***" }, { 0.01, "**" }, { 0.05, "*" } }

---@param entry any
---@return string? text nil for no mark
local function text_of(entry)
  local p = type(entry) == "table" and entry.p or entry
  if type(p) == "string" then
    return p ~= "" and p or nil
  elseif p == false or p ~= p then
    return nil
  elseif type(p) ~= "number" or p < 0 or p > 1 then
    local expected = "a p from 0 to 1, the result of a test, a text or false"
    errors.raise("a significance must be %s, not %s", expected, errors.describe(p))
  end
  for _, level in ipairs(LEVELS) do
    if p < level[1] then
      return level[2]
    end
  end
  return "n.s."
end

---The t-test over splits between the two scores of each group.
---@param groups striate.Datum[][]
---@return table[]
local function own_tests(groups)
  local tests = {}
  for i, group in ipairs(groups) do
    if #group ~= 2 or not group[1].sample or not group[2].sample then
      errors.raise "significance = true needs two results of eval.splits a group; else list each p"
    end
    tests[i] = ttest(group[1].sample, group[2].sample)
  end
  return tests
end

---@param given any the option
---@param groups striate.Datum[][]
---@return striate.Mark[] marks the narrowest first, as the wider ones have to clear them
return function(given, groups)
  local entries = given == true and own_tests(groups) or given or {}
  if Tensor.is(entries) then
    entries = entries:totable()
  elseif table.maxn(entries) == 0 and next(entries) then
    entries = { entries } -- one test, for the only group
  end
  local marks, each = {}, #groups[1]
  for i = 1, table.maxn(entries) do
    local entry = entries[i] or false
    local between = type(entry) == "table" and entry.between or { (i - 1) * each + 1, i * each }
    if
      not option.is_list(between, option.is_count, 2)
      or math.max(unpack(between)) > #groups * each
    then
      local format = "significance %d is about bars %s, but the bars are 1 to %d"
      errors.raise(format, i, option.format(between), #groups * each)
    end
    local text = text_of(entry)
    if text then
      marks[#marks + 1] =
        { text = text, first = math.min(unpack(between)), last = math.max(unpack(between)) }
    end
  end
  table.sort(marks, function(a, b)
    local narrower = (a.last - a.first) - (b.last - b.first)
    return narrower < 0 or (narrower == 0 and a.first < b.first)
  end)
  return marks
end
