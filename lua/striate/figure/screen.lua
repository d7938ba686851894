---What standard output can show.
local ffi = require "ffi"

ffi.cdef [[
  int isatty(int descriptor);
  int ioctl(int descriptor, unsigned long request, ...);
]]

local STANDARD_OUTPUT, TIOCGWINSZ = 1, 0x5413

---@class striate.Screen
---@field is_terminal boolean
---@field rows integer
---@field columns integer
---@field colors "none"|"256"|"true"

---@return "none"|"256"|"true"
local function terminal_colors()
  if (os.getenv "NO_COLOR" or "") ~= "" or os.getenv "TERM" == "dumb" then
    return "none"
  end
  local declared = os.getenv "COLORTERM"
  return (declared == "truecolor" or declared == "24bit") and "true" or "256"
end

---Asked at each use, as a window may be resized.
---@return striate.Screen
return function()
  local is_terminal = ffi.C.isatty(STANDARD_OUTPUT) == 1
  local size = ffi.new "unsigned short[4]" -- a struct winsize, which stays 0 if there is no window
  ffi.C.ioctl(STANDARD_OUTPUT, TIOCGWINSZ, size)
  return {
    is_terminal = is_terminal,
    rows = size[0] > 0 and size[0] or 24,
    columns = size[1] > 0 and size[1] or 80,
    colors = is_terminal and terminal_colors() or "none",
  }
end
