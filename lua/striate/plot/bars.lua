---Grouped bars. They lie on their sides where their names would not fit beneath them.
local Legend = require "striate.plot.legend"
local axes = require "striate.plot.axes"
local draw_in_text = require "striate.plot.text_bars"
local labels = require "striate.figure.labels"
local significance = require "striate.plot.significance"
local styles = require "striate.plot.styles"
local text = require "striate.figure.text"
local values = require "striate.plot.values"

local GROUP_WIDTH = 0.76 -- of the distance between groups
local MOST_NUMBERED = 20 -- groups with no names that are numbered one by one
local MARK_RISE = 0.09 -- of the values' span

---@class striate.Bar
---@field place number
---@field series integer
---@field value number
---@field error number 0 if there is none
---@field top number the highest that is drawn over it

---@class striate.BarChart
---@field figure striate.Figure
---@field bars striate.Bar[]
---@field width number of a bar
---@field is_horizontal boolean
---@field has_names boolean whether each group is named, or the axis has round numbers
local Chart = {}
Chart.__index = Chart

---@param groups striate.Datum[][]
---@param width number
---@return striate.Bar[]
local function bars_of(groups, width)
  local bars = {}
  for i, group in ipairs(groups) do
    for k, datum in ipairs(group) do
      local spread = axes.holds(datum.error) and datum.error or 0
      bars[#bars + 1] = {
        place = i + (k - (#group + 1) / 2) * width,
        series = k,
        value = datum.value,
        error = spread,
        top = axes.holds(datum.value) and math.max(0, datum.value + spread) or 0,
      }
    end
  end
  return bars
end

---@param place number
---@param value number
---@return number x, number y
function Chart:at(place, value)
  if self.is_horizontal then
    return value, place
  end
  return place, value
end

---@param rows number[][] gains a line through the points
---@param ... number[] a place and a value
function Chart:trace(rows, ...)
  for _, point in ipairs { ... } do
    rows[#rows + 1] = { self:at(point[1], point[2]) }
  end
  rows[#rows + 1] = {}
end

function Chart:draw_bars()
  local figure, boxes, whiskers = self.figure, {}, {}
  local half, cap = 0.46 * self.width, math.min(0.15 * self.width, 0.05)
  for _, bar in ipairs(self.bars) do
    if axes.holds(bar.value) then
      local x, y = self:at(bar.place, bar.value / 2)
      local across, up = self:at(half, math.abs(bar.value) / 2)
      boxes[#boxes + 1] = { x, y, across, up, styles.nth(bar.series).color }
    end
    if axes.holds(bar.value) and bar.error > 0 then
      local low, high = bar.value - bar.error, bar.value + bar.error
      self:trace(whiskers, { bar.place, low }, { bar.place, high })
      for _, tip in ipairs { low, high } do
        self:trace(whiskers, { bar.place - cap, tip }, { bar.place + cap, tip })
      end
    end
  end
  figure:plot(boxes, "using 1:2:3:4:5 with boxxyerror fill solid noborder linecolor rgb variable")
  self:draw_lines(whiskers)
end

---@param rows number[][]
function Chart:draw_lines(rows)
  local how = "using 1:2 with lines linewidth 0.8 linecolor rgb %d"
  self.figure:plot(rows, how:format(styles.INK))
end

---Each mark goes above all that is drawn between its bars.
---@param marks striate.Mark[]
---@param rise number
function Chart:draw_marks(marks, rise)
  local brackets, figure = {}, self.figure
  for _, mark in ipairs(marks) do
    local level = 0
    for i = mark.first, mark.last do
      level = math.max(level, self.bars[i].top)
    end
    local from, to = self.bars[mark.first].place, self.bars[mark.last].place
    if from < to then
      local foot = level + 0.3 * rise
      level = level + 0.5 * rise
      self:trace(brackets, { from, foot }, { from, level }, { to, level }, { to, foot })
    end
    -- Stars sit high in their line.
    local is_starred = mark.text:find "^%*+$"
    local drop = is_starred and 0.25 * figure.line or 0
    local style = self.is_horizontal and { align = "left", shift = { 0.4 * figure.em, -drop } }
      or { shift = { 0, 0.6 * figure.line - drop } }
    style.scale = is_starred and 1.3 or 1
    figure:label(
      text.line(mark.text),
      ("%.15g, %.15g"):format(self:at((from + to) / 2, level)),
      style
    )
    for i = mark.first, mark.last do
      self.bars[i].top = level + rise * (self.is_horizontal and 1.2 or 0.7)
    end
  end
  self:draw_lines(brackets)
end

---The range that holds 0, the bars and what is over them.
---@return number[]
function Chart:value_range()
  local reached = { 0, self.figure.options.reference }
  for _, bar in ipairs(self.bars) do
    reached[#reached + 1] = bar.top
    reached[#reached + 1] = bar.value - bar.error
  end
  local low, high = axes.span(reached)
  local has_negative = false
  for _, value in ipairs(reached) do
    has_negative = has_negative or value < 0
  end
  return { has_negative and low or 0, high }
end

---@param names string[]
---@param widest number
---@param legend striate.Legend
function Chart:lay_out(names, widest, legend)
  local figure, options = self.figure, self.figure.options
  local width, height = figure:usual_area()
  local margins = { right = legend.width }
  if not self.has_names then
    margins.left = self.is_horizontal and figure:usual_left() or nil
  elseif self.is_horizontal then
    local each = #self.bars / #names
    local pitch = figure.line * math.max(1, 0.8 * each + 0.3)
    height = math.max(#names * pitch, 4 * figure.line)
    margins.left = widest + 1.2 * figure.em + figure:height_of(options.xlabel)
  else
    width = math.max(width * math.min(1, 0.3 + 0.1 * #self.bars), #names * (widest + figure.em))
  end
  margins.bottom = axes.bottom_margin(figure, options[self.is_horizontal and "ylabel" or "xlabel"])
  figure:lay_out(width, math.max(height, legend.height), margins)
  local axis = self.is_horizontal and "y" or "x"
  local ends = self.is_horizontal and { #names + 0.6, 0.4 } or { 0.4, #names + 0.6 }
  figure:add("set %srange [%g:%g]", axis, ends[1], ends[2])
  if self.has_names then
    axes.names(figure, axis, names, {})
  end
  axes.caption(figure, axis, options.xlabel)
end

---@param figure striate.Figure
---@param legend striate.Legend
---@return number
local function room_for_names(figure, legend)
  local width = figure:given_size()
  return width and width - figure:usual_left() - legend.width or 1.2 * figure:usual_area()
end

---@param figure striate.Figure
---@param given any
return function(figure, given)
  local options, read = figure.options, values.read(given, "the values")
  local groups, each = read.rows, values.check_even(read)
  values.set_errors(read, options.errors)
  local marks = significance(options.significance, groups)
  local legend =
    Legend.new(figure, labels.read(options, "series", each, "series") or read.column_names)
  local given_names = labels.read(options, "labels", #groups, "groups") or read.row_names
  local names, widest = figure:names(given_names or values.numbered(#groups))

  local chart = setmetatable({ figure = figure, width = GROUP_WIDTH / each }, Chart)
  chart.bars, chart.is_horizontal = bars_of(groups, chart.width), options.horizontal
  if figure.screen then
    local range = options.yrange or chart:value_range()
    draw_in_text(
      figure,
      { bars = chart.bars, marks = marks, groups = names, series = legend.names, range = range }
    )
    return
  end
  chart.has_names = given_names ~= nil or #groups <= MOST_NUMBERED
  if options.horizontal == nil and chart.has_names then
    chart.is_horizontal = #names * (widest + 0.5 * figure.em) > room_for_names(figure, legend)
  end
  chart:lay_out(names, widest, legend)
  chart:draw_bars()
  local range = options.yrange or chart:value_range()
  chart:draw_marks(marks, MARK_RISE * (range[2] - range[1]))

  local axis = chart.is_horizontal and "x" or "y"
  range = options.yrange or chart:value_range()
  axes.scale(figure, axis, { range = range, label = options.ylabel })
  if range[1] < 0 then
    local zero = chart.is_horizontal and "y" or "x"
    figure:add("set %szeroaxis linetype 1 linewidth 0.7 linecolor rgb %d", zero, styles.GUIDE)
  end
  axes.reference(figure, axis, options.reference)
  legend:draw(styles.SQUARE)
  figure:finish()
end
