---Receptive fields: the base pixels on which a unit's activity depends.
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

---The first and the last base pixel, from 0, that some cells of a stage see along one axis.
---@param pipeline striate.Pipeline
---@param shapes any[]
---@param index integer
---@param level integer from 0
---@param axis "rows"|"columns"
---@param cells integer[]
---@return number first, number last
local function pixels_seen(pipeline, shapes, index, level, axis, cells)
  if cells[1] > cells[2] then -- a window may miss a coarser level altogether
    return math.huge, -math.huge
  elseif index == 0 then
    return cells[1], cells[2]
  end
  local item, output = pipeline.layers[index], shapes[index].level[level]
  if item.type == "Pyramid" then
    local seen = cells_seen(item, shapes[index].level[0], output, axis, cells)
    return seen[1], seen[2]
  elseif not item.declaration.build then
    return pixels_seen(pipeline, shapes, index - 1, level, axis, cells)
  end
  local first, last = math.huge, -math.huge
  for source = output.source, output.source + (item.type == "C1" and item.scales or 1) - 1 do
    local seen = cells_seen(item, shapes[index - 1].level[source], output, axis, cells)
    local low, high = pixels_seen(pipeline, shapes, index - 1, source, axis, seen)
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
  local row, column = unit.row - 1, unit.column - 1
  local top, bottom = pixels_seen(pipeline, shapes, last, level, "rows", { row, row })
  local left, right = pixels_seen(pipeline, shapes, last, level, "columns", { column, column })
  return {
    top = top + 1,
    left = left + 1,
    bottom = bottom + 1,
    right = right + 1,
    rows = bottom - top + 1,
    columns = right - left + 1,
  }
end
