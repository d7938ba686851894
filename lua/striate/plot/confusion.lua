---What each class was taken for.
local draw_heatmap = require "striate.plot.heatmap"
local errors = require "striate.errors"
local labels = require "striate.figure.labels"
local scales = require "striate.show.scales"
local values = require "striate.plot.values"

---@param figure striate.Figure
---@param given any a result of `eval.splits`, or a matrix of counts or shares
return function(figure, given)
  local options = figure.options
  local score = type(given) == "table" and rawget(given, "confusion") and given
  local counts = values.matrix(score and score.confusion or given, "the confusions")
  local classes = counts:size(1)
  if classes ~= counts:size(2) then
    errors.raise("the confusions must be square, not %d x %d", classes, counts:size(2))
  elseif counts:lt(0):any() then
    errors.raise "the confusions must be counts or shares, and so not negative"
  end
  local names = labels.read(options, "labels", classes, "classes")
    or (score and score.classes or nil)
  options.xlabel, options.ylabel = options.xlabel or "taken for", options.ylabel or "true class"
  options.range, options.palette = options.range or { 0, 100 }, options.palette or "blues"
  local percent = 100 * counts / counts:isfinite():where(counts, 0):sum(2, { keep = true })
  local scale = scales.of_values(percent, options, "% of the true class")
  draw_heatmap(
    figure,
    { cells = percent, rows = names, columns = names, scale = scale, format = "%.0f" }
  )
end
