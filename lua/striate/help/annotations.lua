---Reads a doc comment, which is prose and then annotations for the Lua language server.
local annotations = {}

---A parameter, a result or a field.
---@class striate.Annotation
---@field name string
---@field type string
---@field help string

---@class striate.Comment
---@field text string
---@field param striate.Annotation[]
---@field result striate.Annotation[]
---@field field striate.Annotation[]
---@field overloads string[] the types of its other forms
---@field is_internal? boolean whether `@internal` keeps a method out of the help

---@param text string
---@return string type, string rest
local function split_type(text)
  local depth = 0
  for place, character in text:gmatch "()(.)" do
    if character:find "[({<]" then
      depth = depth + 1
    elseif character:find "[)}>]" then
      depth = depth - 1
    elseif depth == 0 and character == " " then
      local kind = text:sub(1, place - 1)
      if not kind:find ":$" and not kind:find "^fun.*,$" then -- a function's results follow
        return kind, text:sub(place + 1)
      end
    end
  end
  return text, ""
end

---@param text string such as "dim? integer the last if left out"
---@return striate.Annotation
local function named(text)
  local name, mark, rest = text:match "^([^%s?]*)(%??)%s*(.*)$"
  local kind, help = split_type(rest)
  return { name = name, type = kind .. mark, help = help }
end

---@param results striate.Annotation[]
---@param text string such as "integer low, integer high"
local function add_results(results, text)
  local kind, rest = split_type(text)
  local name, others = rest:match "^([%w_]+), (.*)$"
  if kind:find ",$" then
    kind, name, others = kind:sub(1, -2), "", rest
  end
  if others then
    table.insert(results, { name = name, type = kind, help = "" })
    add_results(results, others)
  else
    local only, help = rest:match "^(%S*)%s*(.*)$"
    table.insert(results, { name = only, type = kind, help = help })
  end
end

---@param lines string[] without their dashes
---@return striate.Comment
function annotations.parse(lines)
  local comment, prose = { param = {}, result = {}, field = {}, overloads = {} }, {}
  for _, line in ipairs(lines) do
    local tag, rest = line:match "^%s*@(%a+)%s*(.*)$"
    if tag == "param" or tag == "field" then
      table.insert(comment[tag], named(rest))
    elseif tag == "return" then
      add_results(comment.result, rest)
    elseif tag == "internal" then
      comment.is_internal = true
    elseif tag == "overload" then
      table.insert(comment.overloads, rest)
    elseif not tag then
      table.insert(prose, line:match "^%s*(.-)%s*$")
    end
  end
  comment.text = table.concat(prose, " ")
  return comment
end

return annotations
