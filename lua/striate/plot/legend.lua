---The names of series or classes, in columns to the right of a plot. gnuplot's own key only
---guesses how wide text is.
local styles = require "striate.plot.styles"

local MOST_ROWS = 35

---@class striate.Legend
---@field figure striate.Figure
---@field names string[]
---@field rows integer
---@field column number the width of one
---@field width number
---@field height number
local Legend = {}
Legend.__index = Legend

---@param figure striate.Figure
---@param labels striate.Label[]?
---@return striate.Legend
function Legend.new(figure, labels)
  local names, widest = figure:names(labels or {})
  local column = widest + (figure.screen and 4 or 2.6 * figure.em)
  local columns = math.ceil(#names / MOST_ROWS)
  if figure.screen then
    columns = math.min(columns, math.max(1, math.floor(figure.screen.columns / 2 / column)))
  end
  local rows = math.ceil(#names / math.max(columns, 1))
  return setmetatable({
    figure = figure,
    names = names,
    rows = rows,
    column = column,
    width = columns * column + 1.5 * figure.em,
    height = rows * figure.line,
  }, Legend)
end

---@param symbol? integer for all entries, in place of their own
function Legend:draw(symbol)
  local figure = self.figure
  for i, name in ipairs(self.names) do
    local column, row = math.floor((i - 1) / self.rows), (i - 1) % self.rows
    local x = figure.width - self.width + 1.8 * figure.em + column * self.column
    local y = figure.height - figure:top_margin() - (row + 0.5) * figure.line
    local style = styles.nth(i)
    if figure.screen then
      local place = ("character %d, %d"):format(x, y)
      figure:label(style.letter .. " " .. name, place, { align = "left", color = style.color })
    else
      local place = ("screen %g, screen %g"):format(x / figure.width, y / figure.height)
      style.symbol = symbol or style.symbol
      local point = figure:symbol(style, symbol and 1 or 0.65)
      figure:add("set label '' at %s front point %s linecolor rgb %d", place, point, style.color)
      figure:label(name, place, { align = "left", shift = { figure.em, 0 } })
    end
  end
end

return Legend
