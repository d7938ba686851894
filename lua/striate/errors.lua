---Errors and warnings that point at the user's line, however deep in the package they arise.
local errors = {}

local package_folder = debug.getinfo(1, "S").source:match "^(.*)errors%.lua$"

---@type string? what the messages raised just now are about
local subject

---@param info debuginfo
---@return boolean
local function is_in_package(info)
  return info.source:sub(1, #package_folder) == package_folder
end

---@return string position such as "script.lua:7: ", of the nearest caller outside the package
local function caller_position()
  for level = 3, math.huge do
    local frame = debug.getinfo(level, "Sl")
    if not frame then
      break
    end
    if frame.currentline > 0 and not is_in_package(frame) then
      return ("%s:%d: "):format(frame.short_src, frame.currentline)
    end
  end
  return ""
end

errors.position = caller_position

local ESCAPES = { ["\n"] = "\\n", ["\r"] = "\\r", ["\t"] = "\\t" }
local LONGEST_MESSAGE = 2000 -- bytes

---A message quotes the user's values, which may be of any length and hold any byte.
---@param format string
---@param ... any
---@return string
local function one_line(format, ...)
  local text = (subject and subject .. ": " or "") .. format:format(...)
  if #text > LONGEST_MESSAGE then
    text = text:sub(1, LONGEST_MESSAGE / 4) .. " ... " .. text:sub(-LONGEST_MESSAGE / 4)
  end
  return (
    text:gsub("%c", function(control)
      return ESCAPES[control] or ("\\%03d"):format(control:byte())
    end)
  )
end

---@param format string
---@param ... any
---@return string
local function compose(format, ...)
  return caller_position() .. one_line(format, ...)
end

---@param format string as for `string.format`; never the user's own text
---@param ... any
function errors.raise(format, ...)
  error(compose(format, ...), 0)
end

---Writes one line to standard error.
---@param format string
---@param ... any
function errors.warn(format, ...)
  io.stderr:write("warning: ", compose(format, ...), "\n")
end

---@param outer string?
---@param succeeded boolean
---@param ... any
---@return any ...
local function leave(outer, succeeded, ...)
  subject = outer
  if not succeeded then
    error((...), 0)
  end
  return ...
end

---Calls `work`, and starts every error and warning that it gives with `label`.
---@param label string such as "PCA (layer 6)"
---@param work function
---@param ... any
---@return any ...
function errors.about(label, work, ...)
  local outer = subject
  subject = label
  return leave(outer, pcall(work, ...))
end

---@param succeeded boolean
---@param ... any
---@return any ...
local function leave_users_code(succeeded, ...)
  if succeeded then
    return ...
  end
  local message = ...
  if
    type(message) ~= "string" or message:find(subject --[[@as string]], 1, true)
  then
    error(message, 0)
  end
  local position, text = message:match "^([^\n]-:%d+: )(.*)$"
  error(position and position .. subject .. ": " .. text or compose("%s", message), 0)
end

---Calls a user's function from within `about`, so that Lua's own errors in it name the subject too.
---@param work function
---@param ... any
---@return any ...
function errors.call_users_code(work, ...)
  return leave_users_code(pcall(work, ...))
end

---Raises an error about what a user's function gave, at the line where that function starts.
---@param work function
---@param format string
---@param ... any
function errors.blame(work, format, ...)
  local source = debug.getinfo(work, "S")
  local is_users = source.linedefined >= 0 and not is_in_package(source)
  local position = is_users and ("%s:%d: "):format(source.short_src, source.linedefined)
  error((position or caller_position()) .. one_line(format, ...), 0)
end

---A value as a message shows it.
---@param value any
---@return string
function errors.describe(value)
  if type(value) == "string" then
    return "'" .. value .. "'"
  elseif type(value) == "number" or type(value) == "boolean" or value == nil then
    return tostring(value)
  end
  local class = getmetatable(value)
  return "a " .. (type(class) == "table" and rawget(class, "__name") or type(value))
end

---Levenshtein's distance.
---@param a string
---@param b string
---@return integer
local function edit_distance(a, b)
  local previous = {}
  for j = 0, #b do
    previous[j] = j
  end
  for i = 1, #a do
    local current = { [0] = i }
    for j = 1, #b do
      local change = a:byte(i) == b:byte(j) and 0 or 1
      current[j] = math.min(previous[j] + 1, current[j - 1] + 1, previous[j - 1] + change)
    end
    previous = current
  end
  return previous[#b]
end

---The end of a message about an unknown name: the nearest known one, or else all of them.
---@param name string
---@param known string[]
---@return string
function errors.suggest(name, known)
  local nearest, least = nil, math.min(3, math.ceil(#name / 2))
  for _, candidate in ipairs(known) do
    local distance = edit_distance(name:lower(), candidate:lower())
    if distance < least then
      nearest, least = candidate, distance
    end
  end
  if nearest then
    return ("did you mean '%s'?"):format(nearest)
  end
  return #known == 0 and "it has none" or "choose from " .. table.concat(known, ", ")
end

return errors
