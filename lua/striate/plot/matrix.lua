---Any matrix, such as one of dissimilarities.
local draw_heatmap = require "striate.plot.heatmap"
local labels = require "striate.image.labels"
local scales = require "striate.show.scales"
local values = require "striate.plot.values"

---@param figure striate.Figure
---@param given any
return function(figure, given)
  local options, cells = figure.options, values.matrix(given, "the matrix")
  local rows, columns = unpack(cells:shape())
  local names = labels.read(options, "labels", rows, "rows")
  local scale = scales.of_values(cells, options)
  local largest = math.max(-scale.range[1], scale.range[2])
  draw_heatmap(figure, {
    cells = cells,
    rows = names,
    columns = labels.read(options, "columns", columns, "columns")
      or (rows == columns and names or nil),
    scale = scale,
    format = largest >= 0.1 and largest < 10 and "%.2f" or "%.3g",
  })
end
