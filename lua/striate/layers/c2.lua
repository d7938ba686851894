local layer = require "striate.layer"
local native = require "striate.native"
local shared = require "striate.layers.shared_options"

local GAIN = 0.3

return layer.declare {
  type = "C2",
  help = "Gives each feature's maximum over all places and scales, with its disparity.",
  input = "map",
  output = "vector",
  options = { carry = shared.carry(), gain = shared.gain(GAIN), weighting = shared.weighting() },
  inherit = shared.inherit_gain(GAIN),

  build = function(self)
    local carry = shared.CARRIES[self.carry]
    return native.create("st_layer", "st_layer_c2", self.label, carry, shared.readout(self))
  end,
}
