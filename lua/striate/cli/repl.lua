---The read, evaluate and print loop.

---What the command's C part offers.
---@class striate.Terminal
---@field is_present boolean whether standard input is a terminal
---@field read_line fun(prompt: string): string|false|nil false after Ctrl-C, nil at the end
---@field survive_interrupts fun() keeps Ctrl-C from ever ending the process

---@param message string? the compiler's
---@return boolean
local function wants_more(message)
  return message ~= nil and message:match "'<eof>'$" ~= nil
end

---Compiles an entry as an expression if it is one, or else as statements.
---@param text string
---@return function? chunk
---@return string? message
local function compile(text)
  local expression, complaint = loadstring("return " .. text, "=stdin")
  if expression then
    return expression
  end
  local statements, message = loadstring(text, "=stdin")
  return statements, wants_more(complaint) and complaint or message
end

---Reads lines until they make a whole entry.
---@param terminal striate.Terminal
---@return function? entry nil at the end of the input
local function read_entry(terminal)
  local lines = {}
  while true do
    local line = terminal.read_line(#lines == 0 and "st> " or "..> ")
    if not line and terminal.is_present then
      io.write "\n"
    end
    if line == nil then
      return nil
    elseif line == false then
      lines = {}
    else
      table.insert(lines, line)
      local chunk, message = compile(table.concat(lines, "\n"))
      if chunk then
        return chunk
      elseif not wants_more(message) then
        return function()
          error(message, 0)
        end
      end
    end
  end
end

---@param succeeded boolean
---@param ... any an entry's results, or its error
local function show(succeeded, ...)
  if not succeeded then
    io.stderr:write(..., "\n")
  elseif select("#", ...) > 0 then
    local printed, message = pcall(print, ...) -- a __tostring may fail or be interrupted
    if not printed then
      show(false, tostring(message))
    end
  end
end

---Runs until the input ends.
---@param terminal striate.Terminal
---@param describe fun(problem: any): string makes an error's message
return function(terminal, describe)
  for entry in read_entry, terminal do
    show(xpcall(entry, describe))
  end
end
