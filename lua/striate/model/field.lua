---Receptive fields: the base pixels on which a unit depends.
local disparity = require "striate.layers.disparity"
local errors = require "striate.errors"
local ffi = require "ffi"
local native = require "striate.native"
local option = require "striate.option"
local shared = require "striate.layers.shared_options"

---The shape of each stage; the input's is number 0.
---@param pipeline striate.Pipeline
---@param size integer[] the image's rows and columns
---@return any[]
local function stage_shapes(pipeline, size)
  local shapes = { [0] = ffi.new "st_shape" }
  native.call("st_shape_of_image", 1, 0, size[1], size[2], shapes[0])
  pipeline:check_shapes(shapes[0])
  for i, item in ipairs(pipeline.layers) do
    if item.declaration.output == "vector" then
      errors.raise("%s gives a vector, whose values have no place; name a map's stage", item.label)
    elseif item.declaration.forward and not item.declaration.keeps_levels then
      errors.raise("%s is a layer of your own, so what its units see is not known", item.label)
    end
    shapes[i] = item.declaration.build and pipeline:chain(i, i):shape(shapes[i - 1])
      or shapes[i - 1]
  end
  return shapes
end

---@param level any an `st_level`
---@param axis "rows"|"columns"
---@param cell number from 0
---@return number position in base pixels from the centre
local function position_of(level, axis, cell)
  return (cell - (level[axis] - 1) / 2) * level.spacing
end

---The first and the last cell of `input` that some cells of `output` see.
---@param item striate.Layer
---@param input any an `st_level`
---@param output any
---@param axis "rows"|"columns"
---@param cells integer[] the first and the last
---@return integer[]
local function cells_seen(item, input, output, axis, cells)
  -- Unless a layer says otherwise, its windows are centred and lie wholly inside.
  local before = position_of(output, axis, 0) - position_of(input, axis, 0)
  local after = before
  if item.declaration.reach then
    before, after = item.declaration.reach(item, input.spacing, output.spacing)
  end
  local start = position_of(input, axis, 0)
  local low = position_of(output, axis, cells[1]) - before - shared.SLACK - start
  local high = position_of(output, axis, cells[2]) + after + shared.SLACK - start
  return {
    math.max(math.ceil(low / input.spacing), 0),
    math.min(math.floor(high / input.spacing), input[axis] - 1),
  }
end

---The cells of either eye that a disparity layer compares to match some cells of either eye.
---@param item striate.Layer
---@param level any an `st_level`
---@param axis "rows"|"columns"
---@param cells integer[]
---@return integer[]
local function cells_compared(item, level, axis, cells)
  local low, high = disparity.bounds(item.range)
  local shift = math.ceil(math.max(-low, high) / level.spacing - shared.SLACK)
  local radius = axis == "rows" and item.rows or item.window + shift
  return { math.max(cells[1] - radius, 0), math.min(cells[2] + radius, level[axis] - 1) }
end

---A way back through the layers.
---@class striate.Trace
---@field layers striate.Layer[]
---@field shapes any[]
---@field axis "rows"|"columns"
---@field is_binocular boolean whether it follows the search of disparity layers

---The first and the last base pixel, from 0, that some cells of a stage see along one axis.
---@param trace striate.Trace
---@param index integer
---@param level integer from 0
---@param cells integer[]
---@return number first, number last
local function pixels_seen(trace, index, level, cells)
  if cells[1] > cells[2] then -- a window may miss a coarser level altogether
    return math.huge, -math.huge
  elseif index == 0 then
    return cells[1], cells[2]
  end
  local shapes, axis = trace.shapes, trace.axis
  local item, output = trace.layers[index], shapes[index].level[level]
  if item.type == "Pyramid" then
    local seen = cells_seen(item, shapes[index].level[0], output, axis, cells)
    return seen[1], seen[2]
  elseif not item.declaration.build then
    return pixels_seen(trace, index - 1, level, cells)
  elseif trace.is_binocular and disparity.is_layer(item) then
    return pixels_seen(trace, index - 1, level, cells_compared(item, output, axis, cells))
  end
  local first, last = math.huge, -math.huge
  for source = output.source, output.source + (item.type == "C1" and item.scales or 1) - 1 do
    local seen = cells_seen(item, shapes[index - 1].level[source], output, axis, cells)
    local low, high = pixels_seen(trace, index - 1, source, seen)
    first, last = math.min(first, low), math.max(last, high)
  end
  return first, last
end

---@param name string
---@param value any
---@param count integer
local function check_index(name, value, count)
  if not option.is_count(value) or value > count then
    errors.raise("the stage has no %s %s; use 1 to %d", name, errors.describe(value), count)
  end
end

---Base pixels, counted from 1. Both ends are included.
---@class striate.Rectangle
---@field top integer
---@field left integer
---@field bottom integer
---@field right integer
---@field rows integer
---@field columns integer
---@field binocular? striate.Rectangle after D1 or D2: what it sees of a pair, with their search

---@param pipeline striate.Pipeline which ends at the unit's stage
---@param unit { level: any, row: any, column: any }
---@param size integer[] the image's rows and columns
---@return striate.Rectangle
return function(pipeline, unit, size)
  local shapes, last = stage_shapes(pipeline, size), #pipeline.layers
  check_index("level", unit.level, shapes[last].levels)
  local level = unit.level - 1
  check_index("row", unit.row, shapes[last].level[level].rows)
  check_index("column", unit.column, shapes[last].level[level].columns)

  local function extent(axis, cell, is_binocular)
    local trace =
      { layers = pipeline.layers, shapes = shapes, axis = axis, is_binocular = is_binocular }
    local low, high = pixels_seen(trace, last, level, { cell - 1, cell - 1 })
    return low + 1, high + 1, high - low + 1
  end
  local function rectangle(is_binocular)
    local found = {}
    found.top, found.bottom, found.rows = extent("rows", unit.row, is_binocular)
    found.left, found.right, found.columns = extent("columns", unit.column, is_binocular)
    return found
  end
  local field = rectangle(false)
  field.binocular = pipeline:flow(last).range and rectangle(true)
  return field
end
