---Cuts Lua into tokens, even where it is unfinished or wrong.

---@class striate.Token
---@field kind "name"|"keyword"|"number"|"string"|"comment"|"symbol"
---@field text string
---@field first integer its place in the code
---@field is_open? boolean whether it is a string or a comment that goes on at the code's end

local tokens = {}

---@type table<string, boolean>
tokens.KEYWORDS = {}
for word in
  ([[and break do else elseif end false for function goto if in local nil not or repeat return then
    true until while]]):gmatch "%a+"
do
  tokens.KEYWORDS[word] = true
end

---@param code string
---@param first integer of the opening quote
---@return integer? last
local function end_of_quoted(code, first)
  local quote, place = code:sub(first, first), first + 1
  while place <= #code do
    local character = code:sub(place, place)
    if character == quote or character == "\n" then
      return place
    end
    place = place + (character == "\\" and 2 or 1)
  end
end

---@param code string
---@param first integer
---@return string kind, integer? last nil if it is still open
local function scan(code, first)
  local dashes, level = code:match("^(%-?%-?)%[(=*)%[", first)
  if level and dashes ~= "-" then
    local _, last = code:find("]" .. level .. "]", first, true)
    return dashes == "" and "string" or "comment", last
  elseif code:find("^%-%-", first) then
    return "comment", (code:find("\n", first, true))
  elseif code:find("^['\"]", first) then
    return "string", end_of_quoted(code, first)
  end
  local word = code:match("^[%a_\128-\255][%w_\128-\255]*", first)
  if word then
    return tokens.KEYWORDS[word] and "keyword" or "name", first + #word - 1
  end
  local number = code:match("^%d[%w.]*", first)
  local symbol = code:match("^%.+", first)
    or code:match("^[=~<>]=", first)
    or code:match("^::", first)
    or "?"
  return number and "number" or "symbol", first + #(number or symbol) - 1
end

---A comment is left out, unless the code ends in it.
---@param code string
---@return striate.Token[]
function tokens.of(code)
  local list, first = {}, code:find "%S"
  while first do
    local kind, last = scan(code, first)
    if kind ~= "comment" or not last then
      local text = code:sub(first, last)
      table.insert(list, { kind = kind, text = text, first = first, is_open = not last })
    end
    first = last and code:find("%S", last + 1)
  end
  return list
end

---The value of a string or a number.
---@param text string the token's
---@return string|number|nil
function tokens.literal(text)
  local chunk = loadstring("return " .. text)
  return chunk and chunk()
end

---@param bytes string
---@return string
local function by_number(bytes)
  return (bytes:gsub(".", function(byte)
    return ("\\%03d"):format(byte:byte())
  end))
end

---@param sequence string a byte above ASCII, and the continuation bytes behind it
---@return boolean
local function is_character(sequence)
  local lead = sequence:byte()
  local length = lead >= 0xF0 and 4 or lead >= 0xE0 and 3 or 2
  return lead >= 0xC2 and lead <= 0xF4 and #sequence == length
end

---Text as it must be typed in a string. What a terminal could not show is written by number.
---@param text string
---@param quote string
---@return string
function tokens.escape(text, quote)
  local escaped = text:gsub("[\\" .. quote .. "]", "\\%0")
  escaped = escaped:gsub("\n", "\\n"):gsub("\t", "\\t"):gsub("%c", by_number)
  return (
    escaped:gsub("[\128-\255][\128-\191]*", function(sequence)
      return is_character(sequence) and sequence or by_number(sequence)
    end)
  )
end

---Whether token `place`, which need not be there yet, follows a dot or a colon.
---@param list striate.Token[]
---@param place integer
---@return boolean
function tokens.is_member(list, place)
  local before = list[place - 1]
  return before ~= nil and (before.text == "." or before.text == ":")
end

local NESTING = { ["("] = -1, ["["] = -1, ["{"] = -1, [")"] = 1, ["]"] = 1, ["}"] = 1 }

---The innermost bracket that is open just after token `last`.
---@param list striate.Token[]
---@param last integer
---@return integer? opener, striate.Token[] within the tokens since then that lie in no other bracket
function tokens.enclosing(list, last)
  local depth, within = 0, {}
  for i = last, 1, -1 do
    depth = depth + (NESTING[list[i].text] or 0)
    if depth < 0 then
      return i, within
    elseif depth == 0 then
      table.insert(within, 1, list[i])
    end
  end
  return nil, within
end

return tokens
