---Tells where an entry ends, and whether it is an expression.
local Scope = require "striate.cli.repl.scope"
local tokens = require "striate.cli.repl.tokens"

local entries = {}

---@param code string
---@return string? complaint the compiler's
local function check(code)
  -- With the line ended, a string that lacks its quote is an error and not an unfinished entry.
  return select(2, loadstring(code .. "\n", Scope.CHUNK_NAME))
end

---@param complaint string
---@return boolean
local function wants_more(complaint)
  return complaint:find "'<eof>'$" ~= nil
end

---Whether Lua would wait for more, where a mistake is far likelier: `for x in list:` or `t:shape`.
---@param text string
---@param complaint string
---@return boolean
local function is_false_start(text, complaint)
  local list = tokens.of(text)
  local is_python_block = #list > 1 and list[1].kind == "keyword" and list[#list].text == ":"
  return not text:find "\n"
    and (is_python_block or complaint:find "function arguments expected" ~= nil)
end

---@param text string
---@return string? code statements, which return the value of an expression
---@return string? complaint if there is neither, the entry is unfinished
function entries.parse(text)
  local as_expression, as_statements = check("return " .. text), check(text)
  if not as_expression then
    return "return " .. text
  elseif not as_statements then
    return text
  end
  local waiting = wants_more(as_expression) and as_expression or as_statements
  if wants_more(waiting) then
    return nil, is_false_start(text, waiting) and waiting:gsub("^stdin:2:", "stdin:1:") or nil
  end
  local is_statement = text:find "^%s*[%a_]" and not as_statements:find "'=' expected"
  return nil, is_statement and as_statements or as_expression
end

---Whether an entry that could stand alone goes on in the lines behind it, as in `+ 1`.
---@param text string
---@param following string[]
---@return boolean
function entries.is_continued(text, following)
  for _, line in ipairs(following) do
    local first = tokens.of(line)[1]
    if first and first.kind ~= "comment" then
      local starts_statement = first.kind == "name" or first.kind == "keyword"
      local may_continue = not starts_statement or first.text == "and" or first.text == "or"
      return may_continue and select(2, entries.parse(text .. "\n" .. line)) == nil
    end
  end
  return false
end

return entries
