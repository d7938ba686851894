---Loaded by busted once, before any spec.
local busted = require "busted"
local files = require "spec.support.files"

---@param event string
---@param act function
local function on(event, act)
  busted.subscribe({ event }, function()
    act()
    return nil, true -- let the other subscribers run
  end)
end

local function close_terminals()
  local terminal = package.loaded["spec.support.terminal"]
  if terminal then
    terminal.hang_up_all()
  end
end

on("failure", close_terminals)
on("error", close_terminals)
on("exit", close_terminals)
on("exit", files.remove_temporary_folders)
