---Values as the REPL prints them: a plain table as a short tree, and the rest by `tostring`.
local keys = require "striate.keys"
local option = require "striate.option"
local tokens = require "striate.cli.repl.tokens"

local display = {}

-- By depth: the most items that are shown in full. Of more, half as many are shown.
local LIMITS = {
  { values = 100, objects = 20, names = 100 },
  { values = 10, objects = 6, names = 20 },
  { values = 10, objects = 4, names = 10 },
}
local MOST_OBJECT_LINES = 12
local MOST_STRING_BYTES = 200
local INDENT = "  "

---@param value any
---@return boolean
local function is_plain(value)
  local class = debug.getmetatable(value)
  return type(value) == "table" and not (class and rawget(class, "__tostring"))
end

---@param value any
---@return boolean
local function has_parts(value)
  return type(value) == "table" or type(value) == "userdata"
end

---@param text string
---@return string
local function quoted(text)
  local start = text:sub(1, MOST_STRING_BYTES)
  if #start < #text then
    start = start:gsub("[\192-\255][\128-\191]*$", "") -- no half of a character
  end
  local shown = '"' .. tokens.escape(start, '"') .. '"'
  return #start < #text and ("%s... (%d bytes)"):format(shown, #text) or shown
end

---Any value but a plain table, as part of one.
---@param value any
---@param has_room boolean for more than a line
---@return string
local function leaf(value, has_room)
  if type(value) == "string" then
    return quoted(value)
  elseif type(value) == "number" then
    return value % 1 == 0 and tostring(value) or option.format(value)
  elseif type(value) == "function" then
    return "function"
  end
  local text = tostring(value)
  local _, breaks = text:gsub("\n", "")
  local is_small = breaks < MOST_OBJECT_LINES and not text:find("...", 1, true)
  return has_room and is_small and text or text:match "^[^\n]*"
end

---@param key any
---@return string
local function label(key)
  if type(key) == "string" and key:find "^[%a_][%w_]*$" and not tokens.KEYWORDS[key] then
    return key .. " = "
  end
  return ("[%s] = "):format(leaf(key, false))
end

---@param value table
---@return integer length of its list
---@return any[] others its other keys, with the names last
local function contents(value)
  local length, others = 0, {}
  while rawget(value, length + 1) ~= nil do
    length = length + 1
  end
  for key in next, value do
    if type(key) ~= "string" and not (option.is_count(key) and key <= length) then
      table.insert(others, key)
    end
  end
  table.sort(others, function(a, b)
    if type(a) ~= type(b) then
      return type(a) < type(b)
    end
    return type(a) == "number" and a < b
  end)
  for _, name in ipairs(keys.names(value)) do
    table.insert(others, name)
  end
  return length, others
end

---@param parts string[]
---@param width integer
---@param is_packed boolean whether several parts may share a line
---@return string
local function enclose(parts, width, is_packed)
  local joined = "{" .. table.concat(parts, ", ") .. "}"
  if #parts == 0 or (#joined <= width and not joined:find "\n") then
    return joined
  end
  local lines = {}
  for _, part in ipairs(parts) do
    if is_packed and #lines > 0 and #lines[#lines] + #part + #", ," <= width then
      lines[#lines] = lines[#lines] .. ", " .. part
    else
      table.insert(lines, INDENT .. part:gsub("\n", "\n" .. INDENT))
    end
  end
  return "{\n" .. table.concat(lines, is_packed and ",\n" or "\n") .. "\n}"
end

---@param value any
---@param width integer
---@param depth integer
---@param ancestors table<table, boolean>
---@return string
local function tree(value, width, depth, ancestors)
  if not is_plain(value) then
    return leaf(value, depth <= 2)
  elseif ancestors[value] then
    return "<cycle>"
  elseif not LIMITS[depth] then
    return next(value) == nil and "{}" or "{...}"
  end
  local limits, parts, is_flat = LIMITS[depth], {}, true
  local function add(count, limit, labelled)
    local shown = count > limit and limit / 2 or count
    for i = 1, shown do
      local key = not labelled and i or labelled[i]
      local prefix, item = labelled and label(key) or "", rawget(value, key)
      is_flat = is_flat and not has_parts(item)
      table.insert(parts, prefix .. tree(item, width - #INDENT - #prefix, depth + 1, ancestors))
    end
    parts[#parts + 1] = count > shown and ("... %d more"):format(count - shown) or nil
  end

  local length, others = contents(value)
  ancestors[value] = true
  add(length, has_parts(rawget(value, 1)) and limits.objects or limits.values)
  add(#others, limits.names, others)
  ancestors[value] = nil
  return enclose(parts, width, is_flat and (#others == 0 or depth > 1))
end

---A value in one short line.
---@param value any
---@return string
function display.brief(value)
  return is_plain(value) and tree(value, math.huge, #LIMITS, {}):gsub("\n%s*", " ")
    or leaf(value, false)
end

---Values as `print` joins them, but one below the other if any takes several lines.
---@param width integer
---@param ... any
---@return string
function display.format(width, ...)
  local texts, separator = {}, "\t"
  for i = 1, select("#", ...) do
    local value = select(i, ...)
    texts[i] = is_plain(value) and tree(value, width, 1, {}) or tostring(value)
    if has_parts(value) and texts[i]:find "\n" then
      separator = "\n"
    end
  end
  return table.concat(texts, separator)
end

return display
