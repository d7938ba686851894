---What Tab does.
local declared = require "striate.help.declared"
local layout = require "striate.help.layout"
local lfs = require "lfs"
local pairs = require "striate.pairs"
local peek = require "striate.cli.repl.peek"
local tokens = require "striate.cli.repl.tokens"

local MOST_LISTED = 120
local INDENT = "  "

---@class striate.Candidates
---@field start string what has been typed of them
---@field words string[]
---@field suffix? string follows a word that is the only one
---@field quote? string of the string that they are in
---@field is_partial_member? boolean whether they follow a dot or a colon, and `start` is none of them

---@param start string
---@param named table<string, any>
---@param accepts? fun(value: any, name: string): any
---@return striate.Candidates
local function among(start, named, accepts)
  local words = {}
  for name, value in pairs(named) do
    local is_hidden = start == "" and name:find "^_"
    if name:sub(1, #start) == start and not is_hidden and (not accepts or accepts(value, name)) then
      table.insert(words, name)
    end
  end
  return { start = start, words = words }
end

---The function that takes the table which opens at `brace`, and as which argument.
---@param list striate.Token[]
---@param brace integer
---@return integer? callee its last token
---@return integer position counting a method's object
local function receiver_of(list, brace)
  local callee, position = brace - 1, 1
  if list[callee] and list[callee].text:find "^[(,]$" then
    local opener, within = tokens.enclosing(list, callee)
    if not opener or list[opener].text ~= "(" then
      return nil, 0
    end
    for _, token in ipairs(within) do
      position = position + (token.text == "," and 1 or 0)
    end
    callee = opener - 1
  end
  local is_method = list[callee - 1] and list[callee - 1].text == ":"
  return callee, position + (is_method and 1 or 0)
end

---The options that the table around token `last` takes.
---@param scope striate.Scope
---@param list striate.Token[]
---@param last integer
---@return table<string, striate.Option> options, table<string, boolean> given
local function options_around(scope, list, last)
  local brace, within = tokens.enclosing(list, last)
  if not brace or list[brace].text ~= "{" then
    return {}, {}
  end
  local given = {}
  for i = 2, #within do
    given[within[i - 1].text] = given[within[i - 1].text] or within[i].text == "="
  end
  local callee, position = receiver_of(list, brace)
  local work = callee and peek.value(scope, list, callee)
  return type(work) == "function" and declared.options_at(work, position) or {}, given
end

---The names in a folder that begin with `start`, with a slash after each folder's.
---@param folder string empty, or ending in a slash
---@param start string hidden files are listed only if it begins with a dot
---@return string[]
local function file_names(folder, start)
  local names = {}
  local is_readable, next_name, listing = pcall(lfs.dir, folder == "" and "." or folder)
  if not is_readable then
    return names
  end
  for name in next_name, listing do
    local is_hidden = name == "." or (name:find "^%." and start == "")
    if name:sub(1, #start) == start and not is_hidden then
      local is_folder = lfs.attributes(folder .. name, "mode") == "directory"
      table.insert(names, is_folder and name .. "/" or name)
    end
  end
  return names
end

---An option's choices, or else paths.
---@param scope striate.Scope
---@param list striate.Token[] ending in an open string
---@return striate.Candidates?
local function in_string(scope, list)
  local quote = list[#list].text:match "^['\"]"
  local typed = quote and tokens.literal(list[#list].text .. quote) --[[@as string?]]
  if not typed then
    return nil
  end
  local is_value = #list > 2 and list[#list - 1].text == "="
  local option = is_value and options_around(scope, list, #list)[list[#list - 2].text]
  if option and option.choices then
    local found = among(typed, option.choices)
    found.suffix = quote
    return found
  end
  local folder, start = typed:match "^(.-)([^/]*)$"
  return { start = start, words = file_names(folder, start), quote = quote }
end

---@param value any
---@return boolean
local function is_function(value)
  return type(value) == "function"
end

---@param scope striate.Scope
---@param code string up to the cursor
---@return striate.Candidates?
local function candidates(scope, code)
  local list = tokens.of(code)
  local last, start = list[#list], ""
  if not last or last.is_open then
    return last and last.kind == "string" and in_string(scope, list) or nil
  elseif (last.kind == "name" or last.kind == "keyword") and not code:find "%s$" then
    start = table.remove(list).text
  end
  local before = list[#list] and list[#list].text or ""
  if tokens.is_member(list, #list + 1) then
    local members = peek.members(peek.value(scope, list, #list - 1))
    local found = among(start, members, before == ":" and is_function or nil)
    found.is_partial_member = members[start] == nil
    return found
  elseif before:find "^[{,;]$" then
    local options, given = options_around(scope, list, #list)
    local found = among(start, options, function(_, name)
      return not given[name]
    end)
    found.suffix = " = "
    if #found.words > 0 then
      return found
    end
  end
  local names = scope:variables()
  for keyword in pairs(tokens.KEYWORDS) do
    names[keyword] = true
  end
  return start ~= "" and among(start, names) or nil
end

---@param words string[] sorted
---@return string
local function common_start(words)
  local first, last, length = words[1], words[#words], 0
  while length < #first and first:byte(length + 1) == last:byte(length + 1) do
    length = length + 1
  end
  while length > 0 and first:find("^[\128-\191]", length + 1) do -- no half of a character
    length = length - 1
  end
  return first:sub(1, length)
end

---@param found striate.Candidates
---@param text string
---@return string
local function as_typed(found, text)
  return found.quote and tokens.escape(text, found.quote) or text
end

---@param found striate.Candidates
---@param width integer
---@return string
local function listing(found, width)
  local shown = {}
  for i = 1, math.min(#found.words, MOST_LISTED) do
    shown[i] = as_typed(found, found.words[i])
  end
  local rest = #found.words - #shown
  return layout.columns(shown, width) .. (rest > 0 and ("\n... %d more"):format(rest) or "")
end

---A path that starts with `~` is spelled out, so that it suits Lua's own `io.open` too.
---@param line string
---@return string
local function with_home(line)
  local last, home = table.remove(tokens.of(line)), os.getenv "HOME"
  if not (home and last and last.is_open and last.text:find "^['\"]~/") then
    return line
  end
  return line:sub(1, last.first) .. tokens.escape(home, last.text:sub(1, 1)) .. last.text:sub(3)
end

---@param scope striate.Scope
---@param earlier string the entry's finished lines
---@param line string up to the cursor
---@param keys string the tabs, and the key behind them if that is already waiting
---@param width integer
---@return string? line in place of the given one
---@return string? listing
return function(scope, earlier, line, keys, width)
  local tabs, waiting = keys:match "^(\t*)(.*)$"
  if ("\n" .. line):find "\n[ \t]*$" then
    return line .. (waiting == "" and INDENT:rep(#tabs) or tabs)
  end
  local spelled = waiting == "" and with_home(line) or line
  local found = candidates(scope, earlier .. spelled) or { words = {} }
  -- With more keys waiting, this is a paste that the terminal has not marked, or was typed ahead.
  if waiting ~= "" and not (found.is_partial_member and #found.words == 1 and waiting ~= "=") then
    return line .. tabs
  elseif #found.words > 0 then
    table.sort(found.words)
    local added = as_typed(found, common_start(found.words):sub(#found.start + 1))
    spelled = spelled .. added .. (#found.words == 1 and found.suffix or "")
  end
  if spelled ~= line then
    return spelled
  end
  return nil, #found.words > 1 and listing(found, width) or nil
end
