---Lines through points, with their errors.
local Legend = require "striate.plot.legend"
local axes = require "striate.plot.axes"
local errors = require "striate.errors"
local labels = require "striate.figure.labels"
local styles = require "striate.plot.styles"
local values = require "striate.plot.values"

local MOST_SYMBOLS = 25 -- on a line; a longer one has a band for its errors, and not whiskers

---@param read striate.Table
---@return striate.Datum[][] lines
---@return striate.Label[]? line_names
---@return striate.Label[]? point_names
local function lines_of(read)
  if not read.is_flat then
    return read.rows, read.row_names, read.column_names
  end
  local line = {}
  for i, row in ipairs(read.rows) do
    line[i] = row[1]
  end
  return { line }, nil, read.row_names
end

---@param given any the option
---@param lines striate.Datum[][]
---@return number[][] places of each line's points
local function places_of(given, lines)
  local lists = given and lines_of(values.read(given, "x"))
  if lists and #lists > 1 and #lists ~= #lines then
    errors.raise("there are %d lines, but x has %d rows", #lines, #lists)
  end
  local places = {}
  for i, line in ipairs(lines) do
    local list = lists and (lists[i] or lists[1])
    if list and #list ~= #line then
      errors.raise("line %d has %d points, but x has %d; each row is one line", i, #line, #list)
    end
    places[i] = {}
    for k = 1, #line do
      places[i][k] = list and list[k].value or k
    end
  end
  return places
end

---@param figure striate.Figure
---@param line striate.Datum[]
---@param places number[]
---@param style striate.Style
---@param has_rivals boolean whether there are other lines to tell it from
local function draw_line(figure, line, places, style, has_rivals)
  local options, points, spreads = figure.options, {}, {}
  for k, datum in ipairs(line) do
    local is_drawn = axes.holds(places[k], options.xlog) and axes.holds(datum.value, options.ylog)
    points[k] = is_drawn and { places[k], datum.value } or {}
    if datum.error then
      spreads[#spreads + 1] = is_drawn and { places[k], datum.value, datum.error } or {}
    end
  end
  local color = ("linecolor rgb %d"):format(figure:color(style.color))
  if #line <= MOST_SYMBOLS and not figure.screen then
    figure:plot(spreads, "using 1:2:3 with yerrorbars pointtype -1 linewidth 0.8 " .. color)
  elseif not figure.screen then
    local band = "using 1:($2-$3):($2+$3) with filledcurves fill transparent solid 0.2 noborder "
    figure:plot(spreads, band .. color)
  end
  local how = "using 1:2 with linespoints linewidth 1.3 %s pointinterval %d %s"
  local has_symbols = #line <= MOST_SYMBOLS or has_rivals
  local symbol = has_symbols and figure:symbol(style, 0.55) or "pointtype -1"
  local interval = #line <= MOST_SYMBOLS and 1 or math.ceil(#line / 10)
  figure:plot(points, how:format(symbol, interval, color))
end

---@param lines striate.Datum[][]
---@param places number[][]
---@param reference number?
---@return number[] xs, number[] ys all that the axes have to hold
local function reach_of(lines, places, reference)
  local xs, ys = {}, { reference }
  for i, line in ipairs(lines) do
    for k, datum in ipairs(line) do
      xs[#xs + 1] = places[i][k]
      for side = -1, 1 do
        ys[#ys + 1] = datum.value + (side == 0 and 0 or side * (datum.error or 0))
      end
    end
  end
  return xs, ys
end

---@param figure striate.Figure
---@param given any
return function(figure, given)
  local options, read = figure.options, values.read(given, "the values")
  values.set_errors(read, options.errors)
  local lines, series, point_names = lines_of(read)
  local places = places_of(options.x, lines)
  local legend = Legend.new(figure, labels.read(options, "series", #lines, "lines") or series)
  point_names = labels.read(options, "labels", #lines[1], "points") or point_names
  local names, widest = figure:names(point_names or {})

  local width, height = figure:usual_area()
  local is_upright = not figure.screen and #names * (widest + figure.em) > width
  local bottom = axes.bottom_margin(figure, options.xlabel)
    + (is_upright and widest - figure.line or 0)
  width, height = math.max(width, #names * figure.line), math.max(height, legend.height)
  figure:lay_out(width, height, { right = legend.width, bottom = bottom })

  local xs, ys = reach_of(lines, places, options.reference)
  local xrange = options.xrange or { axes.span(xs, options.xlog) }
  axes.scale(figure, "x", { range = xrange, label = options.xlabel, is_log = options.xlog })
  if point_names then
    axes.names(figure, "x", names, { places = places[1], is_upright = is_upright })
  elseif not options.x and not options.xlog and xrange[2] - xrange[1] < 7 then
    figure:add "set xtics 1" -- there is no point 1.5
  end
  local yrange = options.yrange or { axes.span(ys, options.ylog) }
  axes.scale(figure, "y", { range = yrange, label = options.ylabel, is_log = options.ylog })
  axes.reference(figure, "y", options.reference)
  for i, line in ipairs(lines) do
    draw_line(figure, line, places[i], styles.nth(i), #lines > 1)
  end
  legend:draw()
  figure:finish()
end
