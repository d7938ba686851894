---Plots, drawn by gnuplot. Each takes a path that ends in .png, .svg or .pdf, or draws in the
---terminal if there is none.
local OPTIONS = require "striate.plot.options"
local Tensor = require "striate.tensor"
local errors = require "striate.errors"
local gnuplot = require "striate.plot.gnuplot"
local option = require "striate.option"
local target = require "striate.figure.target"

local plot = {}

-- What to say to `plot(x, y)`, which other languages write.
local ONE_ARGUMENT = {
  lines = "plot.lines(y, { x = x })",
  bars = "plot.bars(values, { labels = names })",
  scatter = "plot.scatter(st.stack({ x, y }, 2), { labels = classes })",
}

---@param kind string
---@param data any
---@param path any
---@param options any
local function draw(kind, data, path, options)
  if ONE_ARGUMENT[kind] and (Tensor.is(path) or type(path) == "table" and path[1] ~= nil) then
    errors.raise("plot.%s takes its data in one argument, as in st.%s", kind, ONE_ARGUMENT[kind])
  end
  path, options = target.arguments(path, options)
  local chosen = option.read("plot." .. kind, OPTIONS[kind], options)
  errors.about("plot." .. kind, function()
    local destination = target.of(path)
    gnuplot.check()
    -- Required late, because they load Pango.
    local figure = require("striate.plot.figure").new(destination, chosen)
    require("striate.plot." .. kind)(figure, data)
  end)
end

---Bars, with errors and significance marks. The values are a list, or a row of them for each
---group; each is a number or a result of `st.eval`. One result alone gives a bar for each class,
---and a sweep one for each chain.
---@param values any a list or a tensor
---@param path? string
---@param options? table
---@overload fun(values: table, options: table)
function plot.bars(values, path, options)
  draw("bars", values, path, options)
end

---Lines through points, with their errors. The values are a list, or a row of them for each line;
---each is a number or a result of `st.eval`. NaN leaves a gap.
---@param values any a list or a tensor
---@param path? string
---@param options? table
---@overload fun(values: table, options: table)
function plot.lines(values, path, options)
  draw("lines", values, path, options)
end

---Points in two or three dimensions, with a colour and a symbol for each label.
---@param points number[][]|striate.Tensor N x D: all of 3 columns are drawn, or else the first 2
---@param path? string
---@param options? table
---@overload fun(points: number[][]|striate.Tensor, options: table)
function plot.scatter(points, path, options)
  draw("scatter", points, path, options)
end

---What each class was taken for, in per cent of that class.
---@param score striate.SplitScore|number[][]|striate.Tensor or counts, with a row for each true class
---@param path? string
---@param options? table
---@overload fun(score: table, options: table)
function plot.confusion(score, path, options)
  draw("confusion", score, path, options)
end

---A matrix in colour, such as the dissimilarities of `st.eval.rdm`. Rows with the same label
---are brought together, and named once.
---@param values number[][]|striate.Tensor
---@param path? string
---@param options? table
---@overload fun(values: number[][]|striate.Tensor, options: table)
function plot.matrix(values, path, options)
  draw("matrix", values, path, options)
end

---Raises the error that plotting would raise for want of gnuplot, or of a path that can be written.
---Call it ahead of long work. It changes no file.
---@param path? string
function plot.check(path)
  target.of(path)
  gnuplot.check()
end

return plot
