local layer = require "striate.layer"
local native = require "striate.native"
local shared = require "striate.layers.shared_options"

local GAIN = 10

return layer.declare {
  type = "Flatten",
  help = "Lays out every unit's activity and disparity as one vector.",
  input = "map",
  output = "vector",
  options = { gain = shared.gain(GAIN), weighting = shared.weighting() },
  inherit = shared.inherit_gain(GAIN),

  build = function(self)
    return native.create("st_layer", "st_layer_flatten", self.label, shared.readout(self))
  end,
}
