---Uses the REPL on a pseudo-terminal, as a person would.
local terminal = require "spec.support.terminal"

local repl = {}

local Repl = {}
Repl.__index = Repl

-- The line editor frames each line that it reads by these.
local READING, HAS_READ = "\27[?2004h", "\27[?2004l\r"

---Waits for a prompt, and keeps it as `prompt`.
---@return string printed what came before it
function Repl:await_prompt()
  local printed = terminal.plain(self.terminal:expect(READING))
  self.prompt = self.terminal:expect "> "
  return (printed:gsub("\n$", ""))
end

---Types keys and Enter, and goes on without waiting for the work.
---@param keys string
function Repl:submit(keys)
  self.terminal:send(keys .. "\r")
  self.terminal:expect(HAS_READ)
end

---@param keys string
---@return string printed up to the next prompt
function Repl:enter(keys)
  self:submit(keys)
  return self:await_prompt()
end

---Pastes as a terminal does that marks the paste, and presses Enter.
---@param text string
---@return string printed
function Repl:paste(text)
  return self:enter("\27[200~" .. text:gsub("\n", "\r") .. "\27[201~")
end

---Types keys and Tab, and waits for `expected` on the screen.
---@param keys string
---@param expected string
---@return string shown
function Repl:tab(keys, expected)
  self.terminal:send(keys .. "\t")
  return terminal.plain(self.terminal:expect(expected))
end

---@return string printed
function Repl:interrupt()
  self.terminal:send "\3"
  return self:await_prompt()
end

---Presses Ctrl-D.
---@return integer status
function Repl:leave()
  self.terminal:send "\4"
  return self.terminal:finish().status
end

---@param command? spec.Command
---@return table repl at its first prompt, string greeting
function repl.start(command)
  local started = setmetatable({ terminal = terminal.start(command or {}) }, Repl)
  return started, started:await_prompt()
end

return repl
