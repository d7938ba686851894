---Points in two or three dimensions, with a colour and a symbol for each label.
local Legend = require "striate.plot.legend"
local axes = require "striate.plot.axes"
local errors = require "striate.errors"
local labelling = require "striate.labels"
local styles = require "striate.plot.styles"
local values = require "striate.plot.values"

local AXES = { "x", "y", "z" }
local GOLDEN_RATIO = (1 + math.sqrt(5)) / 2

---@param points striate.Tensor
---@param given integer[]?
---@return integer[]
local function dims_of(points, given)
  local dims = given or (points:size(2) == 3 and { 1, 2, 3 } or { 1, 2 })
  if math.max(unpack(dims)) > points:size(2) then
    local format = "the points are N x %d, so they have no dimension %d"
    errors.raise(format, points:size(2), math.max(unpack(dims)))
  end
  return dims
end

---The finite points, shuffled so that the last class does not bury the others.
---@param figure striate.Figure
---@param points number[][]
---@param classes striate.Classes?
---@return number[][] rows with a symbol and a colour after the coordinates
local function styled_rows(figure, points, classes)
  local rows, turn = {}, {}
  for i, point in ipairs(points) do
    if axes.holds(point[1] + point[2] + (point[3] or 0)) then
      local style = styles.nth(classes and classes.numbers[i - 1] + 1 or 1)
      local row = { unpack(point) }
      table.insert(row, figure.screen and style.letter:byte() or style.symbol)
      table.insert(row, figure:color(style.color))
      rows[#rows + 1], turn[row] = row, i * GOLDEN_RATIO % 1
    end
  end
  table.sort(rows, function(a, b)
    return turn[a] < turn[b]
  end)
  return rows
end

---@param figure striate.Figure
---@param rows number[][]
---@param dims integer
local function draw_points(figure, rows, dims)
  local place, symbol, color = dims == 3 and "1:2:3" or "1:2", dims + 1, dims + 2
  if figure.screen then
    local how = "using %s:(sprintf('%%c', int($%d))):%d with labels textcolor rgb variable"
    figure:plot(rows, how:format(place, symbol, color))
    return
  end
  local size = math.max(0.2, math.min(0.65, 2.6 / math.max(#rows, 1) ^ 0.25))
  local how = "using %s:%d:%d with points pointtype variable pointsize %g linecolor rgb variable"
  figure:plot(rows, how:format(place, symbol, color, figure:symbol_size(size)) .. " linewidth 0.7")
end

---@param figure striate.Figure
---@param legend striate.Legend
---@param is_solid boolean
local function lay_out(figure, legend, is_solid)
  local width, height = figure:usual_area()
  height = math.max(figure.screen and height or 1.3 * height, legend.height)
  width = math.max(width, height)
  local bottom = axes.bottom_margin(figure, figure.options.xlabel or "")
  if not is_solid then
    figure:lay_out(width, height, { right = legend.width, bottom = bottom })
    return
  end
  local room = figure.screen and 1 or 1.25 -- for the corners of the box
  figure:resize(
    figure:usual_left() + room * width + legend.width,
    figure:top_margin() + room * height + bottom
  )
  local azimuth, elevation = unpack(figure.options.view)
  figure:add("set size %g, 1", 1 - legend.width / figure.width)
  figure:add("set view %g, %g, 1, 1.2", 90 - elevation, azimuth % 360)
  figure:add("set xyplane 0; set border 31 linewidth 0.7 linecolor rgb %d", styles.GUIDE)
  if not figure.screen then
    figure:add "set xtics offset 0, -0.3; set ytics offset 1, -0.2"
    figure:add "set grid xtics ytics ztics vertical linetype 1 linewidth 0.4 linecolor rgb 0xDDDDDD"
  end
end

---@param figure striate.Figure
---@param given any
return function(figure, given)
  local options, points = figure.options, values.matrix(given, "the points")
  local dims = dims_of(points, options.dims)
  local classes = options.labels and labelling.classes(options.labels, points:size(1))
  local count = classes and #classes.names or 0
  if count > styles.COUNT then
    errors.warn("%d classes share %d styles, so there is no legend", count, styles.COUNT)
  end
  local legend = Legend.new(figure, classes and count <= styles.COUNT and classes.names or nil)
  lay_out(figure, legend, #dims == 3)

  local chosen = points:index(2, dims)
  for k, dim in ipairs(dims) do
    local axis = AXES[k]
    local range = options[axis .. "range"] or { axes.span(chosen:select(2, k):totable()) }
    local label = options[axis .. "label"] or ("dimension %d"):format(dim)
    if #dims == 2 then
      axes.scale(figure, k == 1 and "x" or "y", { range = range, label = label })
    else
      axes.numbers(figure, axis, range)
      figure:add(
        "set %slabel %s rotate parallel",
        axis,
        figure:quote(figure.screen and "" or label)
      )
    end
  end
  draw_points(figure, styled_rows(figure, chosen:totable(), classes), #dims)
  legend:draw()
  figure:finish(#dims == 3 and "splot" or "plot")
end
