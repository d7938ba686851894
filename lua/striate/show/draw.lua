---Sends a sheet to a file or to standard output.
local errors = require "striate.errors"
local output = require "striate.storage.output"
local page = require "striate.show.page"
local screen = require "striate.figure.screen"
local terminal = require "striate.show.terminal"

---@param sheet striate.PanelSheet
---@param target striate.Target
---@param zoom? number
return function(sheet, target, zoom)
  if target.path then
    output.write(target.path, page(sheet, target.format --[[@as any]], zoom))
    return
  end
  local shown_on = screen()
  io.stdout:write(terminal(sheet, shown_on))
  io.stdout:flush()
  if not shown_on.is_terminal then
    errors.warn "the output is not a terminal, so this is a sketch; give a path such as 'a.png'"
  end
end
