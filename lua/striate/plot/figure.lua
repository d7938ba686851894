---A gnuplot script in the making. Lengths are in points, or in characters for the terminal.
local errors = require "striate.errors"
local gnuplot = require "striate.plot.gnuplot"
local option = require "striate.option"
local output = require "striate.storage.output"
local screen = require "striate.figure.screen"
local styles = require "striate.plot.styles"
local text = require "striate.figure.text"

local POINTS_AN_INCH = 72
local PNG_SCALE = 200 / POINTS_AN_INCH
local LONGEST_PNG = 32767 / PNG_SCALE -- Cairo's limit
local TITLE_SCALE = 1.1
local MEASURED_SIZE = 100 -- large, since widths come in whole units

---@class striate.Figure
---@field target striate.Target
---@field options table<string, any>
---@field screen striate.Screen? if it is drawn in characters
---@field line number the height of a line of text
---@field em number the width of a wide letter
---@field width number
---@field height number
---@field commands string[]
---@field parts string[] of the plot command
---@field blocks integer
---@field binary string?
local Figure = {}
Figure.__index = Figure

---@param target striate.Target
---@param options table<string, any>
---@return striate.Figure
function Figure.new(target, options)
  local shown_on = not target.path and screen() or nil
  return setmetatable({
    target = target,
    options = options,
    screen = shown_on,
    line = shown_on and 1 or 1.3 * options.font_size,
    em = shown_on and 2 or options.font_size,
    commands = {},
    parts = {},
    blocks = 0,
  }, Figure)
end

---@param format string never a user's text
---@param ... number|string strings are `quote`d or the package's own
function Figure:add(format, ...)
  table.insert(self.commands, format:format(...))
end

---@param label string
---@return string quoted with its line breaks
function Figure:quote(label)
  local plain = table.concat(text.lines(label), "\n")
  if self.target.format == "svg" then
    -- gnuplot passes these on as they are: a character reference, and what XML forbids.
    plain = plain:gsub("&#x", "&#x26;#x"):gsub("]]>", "]]&#x3E;")
  end
  return gnuplot.quote(plain)
end

---@param line string
---@return number
function Figure:measure(line)
  if self.screen then
    return text.columns(line)
  end
  return text.extent(line, MEASURED_SIZE) * self.options.font_size / MEASURED_SIZE
end

---Labels as single lines that leave room for the plot.
---@param labels striate.Label[]
---@return string[] lines, number widest
function Figure:names(labels)
  local room = self.screen and self.screen.columns / 3 or 40 * self.em
  local lines, widest = {}, 0
  for i, label in ipairs(labels) do
    lines[i] = text.shortened(text.line(label), room, function(line)
      return self:measure(line)
    end)
    widest = math.max(widest, self:measure(lines[i]))
  end
  return lines, widest
end

---@param paragraph string?
---@return number
function Figure:height_of(paragraph)
  return paragraph and #text.lines(paragraph) * self.line or 0
end

---@return number
function Figure:top_margin()
  local title = self.options.title
  return self:height_of(title) + (title and 1.2 or 1) * self.line
end

---@return number? width, number? height if the user gave them
function Figure:given_size()
  local inches = self.options.size or {}
  return inches[1] and inches[1] * POINTS_AN_INCH, inches[2] and inches[2] * POINTS_AN_INCH
end

---Gives the figure the size that its content asks for, unless the user or the terminal decides.
---@param width number
---@param height number
function Figure:resize(width, height)
  if self.screen then
    self.width, self.height =
      math.max(40, math.min(self.screen.columns - 1, 120)), math.ceil(height)
    return
  end
  for _, line in ipairs(text.lines(self.options.title or "")) do
    width = math.max(width, math.min(TITLE_SCALE * self:measure(line), 100 * self.em) + 2 * self.em)
  end
  local given_width, given_height = self:given_size()
  self.width, self.height = given_width or width, given_height or height
  if self.target.format == "png" and math.max(self.width, self.height) > LONGEST_PNG then
    errors.raise "the plot would be too large for PNG; write .pdf or .svg, or give a size"
  end
end

---About what the numbers and the name of an upright axis take.
---@return number
function Figure:usual_left()
  return 5.5 * self.em
end

---The usual size of the area within the axes.
---@return number width, number height
function Figure:usual_area()
  if self.screen then
    return self.screen.columns - 12, math.max(10, math.min(self.screen.rows - 9, 24))
  end
  return 30 * self.em, 20 * self.em
end

---Sizes the figure for an area within the axes and the margins around it.
---@param width number
---@param height number
---@param margins { left: number?, right: number, bottom: number } with no left, the axis sets it
function Figure:lay_out(width, height, margins)
  local top = self:top_margin()
  local across, down = (margins.left or self:usual_left()) + margins.right, top + margins.bottom
  self:resize(width + across, height + down)
  if self.width - across < self.em or self.height - down < self.line then
    errors.raise "the labels leave no room for the plot; use a larger size or a smaller font_size"
  end
  if margins.left then
    self:add("set lmargin at screen %g", margins.left / self.width)
  end
  self:add("set rmargin at screen %g", 1 - margins.right / self.width)
  self:add("set bmargin at screen %g", margins.bottom / self.height)
  self:add("set tmargin at screen %g", 1 - top / self.height)
end

---@class striate.LabelStyle
---@field align? "left"|"center"|"right"
---@field shift? number[] to the right and upward
---@field angle? number
---@field color? integer
---@field scale? number of the font

---@param label string
---@param place string in gnuplot's coordinates
---@param style striate.LabelStyle
function Figure:label(label, place, style)
  local right, up = unpack(style.shift or { 0, 0 })
  local angle = style.angle or 0
  -- Line by line, since each of gnuplot's terminals spaces lines in its own way.
  for i, line in ipairs(text.lines(label)) do
    local advance = (i - 1) * self.line
    self:add(
      "set label %s at %s %s front rotate by %g offset screen %g, %g font ',%g' textcolor rgb %d",
      self:quote(line),
      place,
      style.align or "center",
      angle,
      (right + advance * math.sin(math.rad(angle))) / self.width,
      (up - advance * math.cos(math.rad(angle))) / self.height,
      (style.scale or 1) * self.options.font_size,
      self:color(style.color or styles.INK)
    )
  end
end

---A colour that can be seen: a terminal may well be black.
---@param color integer
---@return integer
function Figure:color(color)
  return self.screen and (color == 0 or color == styles.INK) and 0x999999 or color
end

---What gnuplot's size of a symbol must be for the same look in each format.
---@param size number
---@return number
function Figure:symbol_size(size)
  local scale = ({ png = PNG_SCALE * 1.2, pdf = 1.2 })[self.target.format] or 1
  return size * scale * self.options.font_size / 10
end

---How a style's points look. In the terminal they are letters.
---@param style striate.Style
---@param size number
---@return string
function Figure:symbol(style, size)
  local symbol = self.screen and gnuplot.quote(style.letter) or style.symbol
  return ("pointtype %s pointsize %g"):format(symbol, self:symbol_size(size))
end

---Adds rows of numbers to what is plotted. An empty row breaks a line.
---@param rows number[][]
---@param how string such as "using 1:2 with lines"
function Figure:plot(rows, how)
  if #rows == 0 then
    return
  end
  self.blocks = self.blocks + 1
  self:add("$block%d << END", self.blocks)
  for _, row in ipairs(rows) do
    local fields = {}
    for i, value in ipairs(row) do
      fields[i] = option.is_finite(value) and ("%.15g"):format(value) or "NaN"
    end
    self:add("%s", table.concat(fields, " "))
  end
  self:add "END"
  table.insert(self.parts, ("$block%d %s"):format(self.blocks, how))
end

---Cairo's terminals count 96 units to an inch of type, which `fontscale` undoes.
---@return string
function Figure:terminal()
  local format, width, height = self.target.format, self.width, self.height
  local font = ("font '%s,%g'"):format(text.FONT, self.options.font_size)
  if format == "png" then
    local sizes = { width * PNG_SCALE, height * PNG_SCALE, 0.75 * PNG_SCALE, PNG_SCALE }
    return ("pngcairo size %d, %d fontscale %g linewidth %g "):format(unpack(sizes)) .. font
  elseif format == "pdf" then
    local across, down = width / POINTS_AN_INCH, height / POINTS_AN_INCH
    return ("pdfcairo size %gin, %gin fontscale 0.75 linewidth 2 %s"):format(across, down, font)
  elseif format == "svg" then
    return ("svg size %d, %d background 'white' %s"):format(width, height, font)
  end
  local colors = self.screen.colors == "none" and "mono" or "ansi256"
  return ("dumb size %d, %d nofeed %s"):format(width, height, colors)
end

---Draws the figure. A file is replaced only once gnuplot has succeeded.
---@param command? "plot"|"splot"
function Figure:finish(command)
  if self.options.title then
    local shift = { 0, -0.9 * self.line }
    self:label(self.options.title, "screen 0.5, screen 1", { shift = shift, scale = TITLE_SCALE })
  end
  local script = {
    "set encoding utf8",
    ("set terminal %s noenhanced"):format(self:terminal()),
    "unset key",
    "set format '%.14g'",
    ("set border 3 linewidth 0.7 linecolor rgb %d"):format(self:color(styles.INK)),
    ("set tics out nomirror scale 0.5 textcolor rgb %d"):format(self:color(styles.INK)),
    table.concat(self.commands, "\n"),
    ("%s %s\n"):format(
      command or "plot",
      self.parts[1] and table.concat(self.parts, ", ") or "NaN"
    ),
  }
  local drawn = gnuplot.run(table.concat(script, "\n"), self.binary)
  if self.target.path then
    output.write(self.target.path, drawn)
  else
    io.stdout:write((drawn:gsub(" +\n", "\n"):gsub("%s*$", "\n", 1)))
    io.stdout:flush()
  end
end

return Figure
