---Draws a sheet in characters, each of which is one pixel wide and two high.
local layout = require "striate.show.layout"
local pixels = require "striate.figure.pixels"
local text = require "striate.figure.text"

local SHADES = " .:-=+*#%@"
local RESET = "\27[0m"
local LEGIBLE_SIDE = 32 -- pixels; panels get no smaller than this for the sake of the screen's height
local CUBE_LEVELS = { 0, 95, 135, 175, 215, 255 } -- of each primary among xterm's 256 colours

---@param color integer 0xRRGGBB
---@return integer red, integer green, integer blue
local function primaries(color)
  return math.floor(color / 65536), math.floor(color / 256) % 256, color % 256
end

---The nearest of xterm's colours: a cube from number 16, and 24 greys from number 232.
---@param color integer
---@return integer
local function xterm_number(color)
  local red, green, blue = primaries(color)
  local grey = math.max(0, math.min(23, math.floor(((red + green + blue) / 3 - 3) / 10)))
  local cube, cube_error, grey_error = 0, 0, 0
  for _, value in ipairs { red, green, blue } do
    local level = value < 48 and 0 or math.max(1, math.floor((value - 35) / 40))
    cube = 6 * cube + level
    cube_error = cube_error + (CUBE_LEVELS[level + 1] - value) ^ 2
    grey_error = grey_error + (8 + 10 * grey - value) ^ 2
  end
  return grey_error < cube_error and 232 + grey or 16 + cube
end

---@param color integer
---@param screen striate.Screen
---@return string
local function color_code(color, screen)
  if screen.colors == "true" then
    return ("2;%d;%d;%d"):format(primaries(color))
  end
  return "5;" .. xterm_number(color)
end

---@param upper integer? a colour, or nil where there is no picture
---@param lower integer?
---@param screen striate.Screen
---@return string
local function character_for(upper, lower, screen)
  local first, second = upper or lower, lower or upper
  if not first or not second then
    return " "
  elseif screen.colors == "none" then
    local lightness = 0
    for _, color in ipairs { first, second } do
      local red, green, blue = primaries(color)
      lightness = lightness + (0.299 * red + 0.587 * green + 0.114 * blue) / 512
    end
    local shade = 1 + math.floor(lightness * (#SHADES - 1) + 0.5)
    return SHADES:sub(shade, shade)
  elseif upper and lower then
    local format = "\27[38;%s;48;%sm▀" .. RESET
    return format:format(color_code(upper, screen), color_code(lower, screen))
  end
  return ("\27[38;%sm%s" .. RESET):format(color_code(first, screen), upper and "▀" or "▄")
end

---@param arranged striate.Layout
---@return table<integer, integer> colors, table<integer, striate.Item> words by y * width + x
local function rasterize(arranged)
  local colors, words = {}, {}
  for _, item in ipairs(arranged.items) do
    local corner = item.y * arranged.width + item.x
    if item.picture then
      local packed = pixels.pack(layout.picture_of(item, 1))
      for i = 0, item.height * item.width - 1 do
        colors[corner + math.floor(i / item.width) * arranged.width + i % item.width] = packed[i]
      end
    elseif item.width > 0 then
      words[corner] = item
    end
  end
  return colors, words
end

---The largest layout that is no wider than the screen and, if that leaves it legible, no taller.
---@param sheet striate.PanelSheet
---@param screen striate.Screen
---@return striate.Layout
local function fitted(sheet, screen)
  local width = math.max(screen.columns, 8)
  local medium = {
    line = 2,
    row = 2,
    gap = 1,
    scale_width = 40,
    text_width = width,
    label_width = math.floor(width / 4),
    measure = text.columns,
  }
  local rows, columns = layout.largest_panel(sheet)
  if sheet.is_seamless then
    return layout.arrange(sheet, medium, 1) -- its panels are whole lines
  end
  for side = width, 1, -1 do
    local factor = side / columns
    local arranged = layout.arrange(sheet, medium, factor)
    local is_low = arranged.height <= 2 * (screen.rows - 2) or rows * factor <= LEGIBLE_SIDE
    if arranged.width <= width and is_low then
      return arranged
    end
  end
  return layout.arrange(sheet, medium, math.min(1 / columns, LEGIBLE_SIDE / rows))
end

---@param sheet striate.PanelSheet
---@param screen striate.Screen
---@return string
return function(sheet, screen)
  local arranged = fitted(sheet, screen)
  local colors, words = rasterize(arranged)
  local lines = {}
  for y = 0, arranged.height - 1, 2 do
    local parts, x = {}, 0
    while x < math.min(arranged.width, screen.columns) do
      local place = y * arranged.width + x
      local word = words[place]
      parts[#parts + 1] = word and word.text
        or character_for(colors[place], colors[place + arranged.width], screen)
      x = x + (word and word.width or 1)
    end
    lines[#lines + 1] = table.concat(parts):gsub(" +$", "") .. "\n"
  end
  return table.concat(lines)
end
