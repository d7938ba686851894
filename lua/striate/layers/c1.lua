local ffi = require "ffi"
local layer = require "striate.layer"
local native = require "striate.native"
local option = require "striate.option"
local shared = require "striate.layers.shared_options"

return layer.declare {
  type = "C1",
  help = "Pools each feature over nearby places and scales.",
  input = "map",
  output = "map",
  options = {
    size = option.count(10, "window width, in cells of the finer level"),
    stride = option.count(5, "cells between windows"),
    scales = option.count(2, "how many levels a window spans"),
    carry = shared.carry(),
  },

  reach = function(self, _, own_spacing)
    local radius = self.size * own_spacing / self.stride / 2
    return radius, radius - 2 * shared.SLACK -- a window is half open
  end,

  build = function(self)
    local settings = option.copy(self.options)
    settings.carry = shared.CARRIES[self.carry]
    return native.create("st_layer", "st_layer_c1", self.label, ffi.new("st_c1_options", settings))
  end,
}
