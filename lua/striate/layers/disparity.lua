---D1 and D2, which are one operator with different defaults.
local ffi = require "ffi"
local layer = require "striate.layer"
local native = require "striate.native"
local option = require "striate.option"

local DEFAULT_RANGE = 10

local disparity = {}

---@param range? number|number[]
---@return number low, number high
function disparity.bounds(range)
  range = range or DEFAULT_RANGE
  if type(range) == "table" then
    return range[1], range[2]
  end
  return -range, range
end

---@param item striate.Layer
---@return boolean
function disparity.is_layer(item)
  return item.type == "D1" or item.type == "D2"
end

---@param range any
---@return boolean
local function is_range(range)
  return option.is_list(range, option.is_finite, 2) or (option.is_finite(range) and range >= 0)
end

---@return striate.Option
function disparity.range_option()
  return option.custom(
    nil,
    "disparities to try, in base pixels; if left out, those of the disparity layer before, or 10",
    "a number m of 0 or more, for {-m, m}, or {low, high}",
    is_range
  )
end

---@param self striate.Layer
---@param flow striate.Flow
local function inherit(self, flow)
  layer.inherit(self, "range", option.copy(flow.range), DEFAULT_RANGE)
  flow.range = self.range
end

---@param self striate.Layer
---@return ffi.cdata*
local function build(self)
  local settings = option.copy(self.options)
  settings.low, settings.high = disparity.bounds(self.range)
  local options = ffi.new("st_disparity_options", settings)
  return native.create("st_layer", "st_layer_disparity", self.label, options)
end

---@param name string
---@param threshold number
---@param window integer
---@return fun(options?: table): striate.Layer
local function declare(name, threshold, window)
  return layer.declare {
    type = name,
    help = "Gives each active unit the shift at which the other eye matches it best.",
    input = "map",
    output = "map",
    options = {
      threshold = option.number(threshold, "units no more active than this get 0"),
      window = option.integer(window, "cells compared to each side"),
      rows = option.integer(0, "rows compared above and below"),
      range = disparity.range_option(),
    },
    inherit = inherit,
    build = build,
  }
end

disparity.D1 = declare("D1", 0.02, 4)
disparity.D2 = declare("D2", 0.2, 1)

return disparity
