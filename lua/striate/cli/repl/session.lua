---The read, evaluate and print loop.
local Scope = require "striate.cli.repl.scope"
local commands = require "striate.cli.repl.commands"
local complete = require "striate.cli.repl.completion"
local display = require "striate.cli.repl.display"
local entries = require "striate.cli.repl.entries"
local hints = require "striate.cli.repl.hints"
local history = require "striate.cli.repl.history"
local screen = require "striate.figure.screen"

---@class striate.Session
---@field terminal striate.Terminal
---@field describe fun(problem: any): string makes an error's message
---@field scope striate.Scope
---@field unfinished string[] the lines of the entry so far
---@field remembered string? the last entry in the history
---@field is_over boolean
local Session = {}
Session.__index = Session

---@param hint string?
local function advise(hint)
  if hint then
    io.stderr:write("hint: ", hint, "\n")
  end
end

---@param message any
---@param hint? string
local function complain(message, hint)
  io.stderr:write(tostring(message), "\n")
  advise(hint)
end

---Prints its arguments. Here in the REPL, a plain table shows its contents.
---@param ... any
local function print_contents(...)
  io.stdout:write(display.format(screen().columns, ...), "\n")
end

---Prints an entry's results, or its error.
---@param text string
---@param succeeded boolean
---@param ... any
---@return boolean succeeded
function Session:report(text, succeeded, ...)
  if not succeeded then
    complain(..., hints.for_error(self.scope, text, tostring((...))))
  elseif select("#", ...) > 0 then
    if (...) ~= nil then
      rawset(_G, "ans", (...))
    end
    if not text:find ";%s*$" then
      print_contents(...)
      advise(select("#", ...) == 1 and hints.for_value(self.scope, text, (...)) or nil)
    end
  end
  return succeeded
end

---@param line string
---@return boolean whether the line was a command
function Session:obey(line)
  local command, subject = commands.recognise(self.scope, line)
  if command == "exit" then
    self.is_over = true
  elseif command == "help" then
    print_contents(commands.help(self.scope, subject --[[@as string]], screen().columns))
  elseif command == "who" then
    print_contents(commands.who(self.scope, screen().columns))
  end
  return command ~= nil
end

---Adds a line to the entry, and runs that if it is whole.
---@param line string
---@param following string[] the lines that were pasted behind it
---@return boolean succeeded
function Session:take_line(line, following)
  if #self.unfinished == 0 and self:obey(line) then
    return true
  end
  table.insert(self.unfinished, line)
  local text = table.concat(self.unfinished, "\n")
  local code, complaint = entries.parse(text)
  if not complaint and (not code or entries.is_continued(text, following)) then
    return true
  end
  self.unfinished = {}
  local chunk
  if code then
    chunk, complaint = self.scope:load(code)
  end
  if not chunk then
    complain(complaint, hints.for_syntax(text))
    return false
  end
  return self:report(text, xpcall(chunk, self.describe))
end

---Takes what was typed or pasted, up to its first error.
---@param input string
function Session:take(input)
  local lines = {}
  for line in (input .. "\n"):gmatch "(.-)\n" do
    table.insert(lines, line)
  end
  while #lines > 0 and not self.is_over do
    if not self:take_line(table.remove(lines, 1), lines) then
      advise(table.concat(lines):find "%S" and "the lines after it were not run" or nil)
      return
    end
  end
end

---An entry is kept ahead of its work, which may never end.
---@param text string
function Session:remember(text)
  text = text:match "^(.*%S)"
  if text and text ~= self.remembered and self.terminal.is_present then
    self.remembered = text
    self.terminal.remember(text)
    history.append(text)
  end
end

---Reads and answers one input.
function Session:step()
  local earlier = #self.unfinished > 0 and table.concat(self.unfinished, "\n") .. "\n" or ""
  local input = self.terminal.read_line(earlier == "" and "st> " or "..> ", function(line, keys)
    return complete(self.scope, earlier, line, keys, screen().columns)
  end)
  if not input then
    self:remember(earlier)
    self.unfinished, self.is_over = {}, input == nil
    io.stdout:write(self.terminal.is_present and "\n" or "")
    return
  end
  local code, complaint = entries.parse(earlier .. input)
  local is_pasted = input:find "\n"
  if code or complaint or is_pasted or commands.recognise(self.scope, earlier .. input) then
    self:remember(earlier .. input)
  end
  local succeeded, message = pcall(self.take, self, input) -- a __tostring may fail or be stopped
  if not succeeded then
    complain(message)
  end
end

---Runs until the input ends.
---@param terminal striate.Terminal
---@param describe fun(problem: any): string
return function(terminal, describe)
  local session = setmetatable({
    terminal = terminal,
    describe = describe,
    scope = Scope.new(),
    unfinished = {},
    is_over = false,
  }, Session)
  session.scope:provide("print", print_contents)
  if terminal.is_present then
    print "Type ? for help. Tab completes names, options and paths."
    for _, entry in ipairs(history.load()) do
      terminal.remember(entry)
    end
  end
  repeat
    session:step()
  until session.is_over
end
