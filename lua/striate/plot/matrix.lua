---Any matrix, such as one of dissimilarities.
local draw_heatmap = require "striate.plot.heatmap"
local labels = require "striate.figure.labels"
local scales = require "striate.show.scales"
local values = require "striate.plot.values"

---Reorders one dimension so that equal labels are neighbours.
---@param cells striate.Tensor
---@param dim integer
---@param names striate.Label[]?
---@return striate.Tensor cells, striate.Label[]? names
local function grouped(cells, dim, names)
  if not names then
    return cells, nil
  end
  local order, reordered = {}, {}
  for _, group in ipairs(labels.groups(names)) do
    for _, index in ipairs(group) do
      order[#order + 1], reordered[#reordered + 1] = index, names[index]
    end
  end
  return cells:index(dim, order), reordered
end

---@param figure striate.Figure
---@param given any
return function(figure, given)
  local options, cells = figure.options, values.matrix(given, "the matrix")
  local rows = labels.read(options, "labels", cells:size(1), "rows")
  local columns = labels.read(options, "columns", cells:size(2), "columns")
    or (cells:size(1) == cells:size(2) and rows or nil)
  if options.group then
    cells, rows = grouped(cells, 1, rows)
    cells, columns = grouped(cells, 2, columns)
  end
  local scale = scales.of_values(cells, options)
  local largest = math.max(-scale.range[1], scale.range[2])
  local format = largest >= 0.1 and largest < 10 and "%.2f" or "%.3g"
  draw_heatmap(
    figure,
    { cells = cells, rows = rows, columns = columns, scale = scale, format = format }
  )
end
