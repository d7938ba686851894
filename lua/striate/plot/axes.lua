---Axes of numbers and of names.
local errors = require "striate.errors"
local option = require "striate.option"
local styles = require "striate.plot.styles"
local text = require "striate.figure.text"
local ticks = require "striate.figure.ticks"

local axes = {}

local PADDING = 0.04
local MOST_STEPS = 7

---Whether a value can be drawn on an axis.
---@param value number?
---@param is_log boolean?
---@return boolean
function axes.holds(value, is_log)
  return option.is_finite(value) and (not is_log or value > 0)
end

---A range a little wider than the values.
---@param values number[]
---@param is_log? boolean
---@return number low, number high
function axes.span(values, is_log)
  local low, high = math.huge, -math.huge
  for _, value in ipairs(values) do
    if axes.holds(value, is_log) then
      local place = is_log and math.log(value) or value
      low, high = math.min(low, place), math.max(high, place)
    end
  end
  if low > high then
    low, high = 0, 1
  end
  local is_flat = high - low <= 1e-12 * math.abs(high)
  local padding = is_flat and (low == 0 and 1 or math.abs(low) / 10) or PADDING * (high - low)
  if is_log then
    return math.exp(low - padding), math.exp(high + padding)
  end
  return low - padding, high + padding
end

---@param figure striate.Figure
---@param axis "x"|"y"|"z"
---@param range number[]
---@param is_log? boolean
---@return number[] ticks
function axes.numbers(figure, axis, range, is_log)
  local places = (is_log and ticks.logarithmic or ticks.within)(range[1], range[2], MOST_STEPS)
  figure:add("set %srange [%.17g:%.17g]", axis, range[1], range[2])
  if is_log then
    figure:add("set logscale %s", axis)
  end
  local listed = {}
  for i, place in ipairs(places) do
    listed[i] = ("%s %.17e"):format(figure:quote(text.line(place)), place)
  end
  figure:add("set %stics (%s)", axis, table.concat(listed, ", "))
  return places
end

---A dashed line across the plot, as for chance.
---@param figure striate.Figure
---@param axis "x"|"y" that of the value
---@param value number?
function axes.reference(figure, axis, value)
  local ends = axis == "y" and "from graph 0, first %.15g to graph 1, first %.15g"
    or "from first %.15g, graph 0 to first %.15g, graph 1"
  if value then
    local line = "set arrow %s nohead front dashtype (12, 9) linewidth 0.7 linecolor rgb %d"
    figure:add(line, ends:format(value, value), figure:color(styles.INK))
  end
end

---Names along an axis. They are labels, because gnuplot reads a tic's text as a format and cuts it
---short.
---@param figure striate.Figure
---@param axis "x"|"y"
---@param names string[]
---@param layout { places: number[]?, is_upright: boolean? } places are 1, 2, ... if left out
function axes.names(figure, axis, names, layout)
  figure:add("unset %stics", axis)
  local style = { align = "right", shift = { -0.5 * figure.em, 0 } }
  if axis == "x" then
    style = layout.is_upright and { align = "right", angle = 90, shift = { 0, -0.5 * figure.em } }
      or { shift = { 0, -figure.line } }
  end
  for i, name in ipairs(names) do
    local place = axis == "x" and "first %g, graph 0" or "graph 0, first %g"
    figure:label(name, place:format(layout.places and layout.places[i] or i), style)
  end
end

---What an axis is called, at the edge of the figure.
---@param figure striate.Figure
---@param axis "x"|"y"
---@param label string?
function axes.caption(figure, axis, label)
  if label and axis == "x" then
    figure:label(label, "graph 0.5, screen 0", { shift = { 0, figure:height_of(label) } })
  elseif label and figure.screen then
    figure:label(label, "screen 0, graph 1", { align = "left", shift = { 0, 1 } })
  elseif label then
    figure:label(label, "screen 0, graph 0.5", { angle = 90, shift = { figure.line, 0 } })
  end
end

---An axis of a flat plot with its numbers and its name. An upright one makes the room for them.
---@param figure striate.Figure
---@param axis "x"|"y"
---@param scale { range: number[], label: string?, is_log: boolean? }
function axes.scale(figure, axis, scale)
  if scale.is_log and scale.range[1] <= 0 then
    errors.raise("%srange must be above 0 on a logarithmic axis", axis)
  end
  local places = axes.numbers(figure, axis, scale.range, scale.is_log)
  axes.caption(figure, axis, scale.label)
  if axis == "y" and not figure.screen then
    local _, widest = figure:names(places)
    local margin = widest + 2.3 * figure.em + figure:height_of(scale.label)
    figure:add("set lmargin at screen %g", margin / figure.width)
  end
end

---The margin below an axis with one line of numbers or names.
---@param figure striate.Figure
---@param label string?
---@return number
function axes.bottom_margin(figure, label)
  return 2.4 * figure.line + figure:height_of(label)
end

return axes
