---The lines that the REPL answers itself: help, `who` and `exit`.
local catalog = require "striate.help.catalog"
local display = require "striate.cli.repl.display"
local keys = require "striate.keys"
local layout = require "striate.help.layout"
local peek = require "striate.cli.repl.peek"
local tokens = require "striate.cli.repl.tokens"
local topics = require "striate.help.topics"

local commands = {}

local ORIENTATION = [[
Striate is loaded as st. Type Lua; an expression prints its value. To begin:

  data = st.stimuli.solids{count = 20}     or st.dataset.folder("my images")
  model = st.presets.stereo{}:fit(data)
  rows = model:encode(data)
  st.eval.splits(rows, data.labels)

  ?st          everything in Striate       Tab      completes names, options, paths
  ?st.S1       a layer and its options     Up       recalls; Ctrl-R searches
  ?model.fit   a function or a method      Ctrl-C   stops the work
  ?pool        all that mentions a word    Ctrl-D   leaves, as does exit
  who          your variables              ans      the last value

Lua counts from 1. Options go in braces, st.S1{size = 7}, and methods take a colon,
t:shape(). 'Not equal' is ~=, and -- starts a comment.]]

-- They are words of the REPL only as long as the user has no variable of that name.
local WORDS = {
  help = "help",
  doc = "help",
  exit = "exit",
  quit = "exit",
  who = "who",
  whos = "who",
}

local UNLISTED = { _VERSION = true, ans = true, arg = true, st = true }

---@param scope striate.Scope
---@param line string
---@return "help"|"exit"|"who"|nil command, string? subject
function commands.recognise(scope, line)
  local text = line:match "^%s*(.-)[%s;]*$"
  local asked = text:match "^%?+%s*(.*)$" or text:match "^([%w_.:]+)%?+$"
  if asked then
    return "help", asked
  end
  local word, rest = text:match "^(%a+)%f[^%w_]%s*(.*)$"
  local command = WORDS[word]
  if not command or scope:get(word) ~= nil then
    return nil
  end
  local subject = rest:match "^%(%s*(.-)%s*%)$" or rest
  if subject == "" or (command == "help" and not subject:find "^[=,]") then
    return command, subject
  end
end

---@param scope striate.Scope
---@param subject string as typed
---@param width integer
---@return string
function commands.help(scope, subject, width)
  if subject == "" then
    return ORIENTATION
  end
  local name = subject:match "^['\"](.*)['\"]$" or subject
  name = name:gsub("%s*[({]%s*[)}]?$", "")
  local list = tokens.of(name)
  local value = peek.value(scope, list, #list)
  local topic = topics.of(value, name) or topics.of(catalog.find(name), name)
  if topic then
    return layout.text(topic, width)
  elseif value ~= nil then
    return ("%s is a %s: %s"):format(name, type(value), display.format(width, value))
  end
  return layout.text(topics.search(name), width)
end

---@param scope striate.Scope
---@param width integer
---@return string
function commands.who(scope, width)
  local rows, variables = {}, scope:variables()
  for _, name in ipairs(keys.names(variables)) do
    local value = variables[name]
    local is_provided = rawequal(scope.provided[name], value)
      or rawequal(package.loaded[name], value)
    if not is_provided and not UNLISTED[name] then
      table.insert(rows, { name, display.brief(value) })
    end
  end
  return #rows > 0 and layout.rows(rows, width) or "You have no variables yet."
end

return commands
