---The types of annotations, in plain words.
local catalog = require "striate.help.catalog"
local source = require "striate.help.source"

local types = {}

---@param name string such as "striate.Tensor"
---@return striate.PublicClass?
function types.public_class(name)
  for _, class in ipairs(catalog.CLASSES) do
    if class.type == name then
      return class
    end
  end
end

---The fields of a type that is a plain table, or a list of such.
---@param annotated string
---@return striate.Annotation[]
function types.fields(annotated)
  local name = annotated:match "^[%w_.]*"
  return types.public_class(name) and {} or source.type(name)
end

---@param braces string such as "{ t: number, p: number }"
---@return string
local function names_within(braces)
  local names = {}
  for name in braces:sub(2):gsub("%b{}", ""):gmatch "([%w_]+)%??:" do
    table.insert(names, name)
  end
  return "{" .. table.concat(names, ", ") .. "}"
end

---@param name string
---@return string
local function noun(name)
  local class, _, meaning = types.public_class(name), source.type(name)
  return class and class.noun or meaning and types.describe(meaning) or "table"
end

---@param annotated string such as "striate.Tensor[]|integer?"
---@return string
function types.describe(annotated)
  local text = annotated:gsub("fun%b().*", "function"):gsub("table%b<>", "table")
  text = text:gsub("%b{}", names_within):gsub("%?", "")
  local choices = {}
  for choice in text:gmatch "[^|]+" do
    local item, depth = choice:gsub("%[%]", "")
    local words = item:gsub("[()]", ""):gsub("striate%.[%w_]+", noun)
    if depth > 0 then
      local plural = words:gsub("%f[%a]%a%a%a+%f[^%w_]", "%0s")
      words = "list of " .. ("lists of "):rep(depth - 1) .. (words:find '[{"]' and words or plural)
    end
    table.insert(choices, words)
  end
  return table.concat(choices, " or ")
end

return types
