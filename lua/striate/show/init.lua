---Pictures of images, maps, layers and datasets.
local OPTIONS = require "striate.show.options"
local Tensor = require "striate.tensor"
local errors = require "striate.errors"
local option = require "striate.option"
local target = require "striate.figure.target"

---@param value any
---@param path any
---@param options striate.ShowOptions
local function draw(value, path, options)
  option.check_nesting(value)
  local destination = target.of(path)
  options.is_small = not destination.path
  -- Required late, because they load Pango.
  local sheet = require("striate.show.sheets").titled(value, options)
  require "striate.show.draw"(sheet, destination, options.zoom)
end

---Draws an image or other tensor, a pair, a map, the stages of `model:forward`, a dictionary (S2),
---filters (S1, ICA), a model, a dataset, a retrieval, an image file, or a list of such things.
---With no path it draws in the terminal. A pair is `{left, right}`, or two arguments.
---@param value any
---@param path? string ends in .png, .svg or .pdf
---@param options? table
---@overload fun(value: any, options: table)
---@overload fun(left: striate.Tensor, right: striate.Tensor?, path: string?, options: table?)
local function show(value, path, options, ...)
  local is_second_eye = Tensor.is(path) or (path == nil and type(options) == "string")
  if Tensor.is(value) and is_second_eye then
    show(path and { value, path } or value, options --[[@as string]], ...)
    return
  end
  path, options = target.arguments(path, options)
  errors.about("show", draw, value, path, option.read("show", OPTIONS, options))
end

return show
