local ffi = require "ffi"
local layer = require "striate.layer"
local native = require "striate.native"
local option = require "striate.option"

local NORMALIZATIONS = { luminance = "ST_BY_LUMINANCE", l2 = "ST_BY_L2", none = "ST_BY_NONE" }

return layer.declare {
  type = "S1",
  help = "Filters each feature with Gabors of several orientations.",
  input = "map",
  output = "map",
  options = {
    orientations = option.count(4, "how many filters; the first prefers vertical edges"),
    size = option.count(11, "filter width, in cells"),
    wavelength = option.number(5.641, "of the carrier, in cells"),
    sigma = option.number(4.5128, "width of the envelope across the stripes, in cells"),
    aspect = option.number(0.3, "the envelope's width over its length"),
    phase = option.number(0, "of the carrier, in radians"),
    normalize = option.choice({ "luminance", "l2", "none" }, "what the response is divided by"),
    rectify = option.flag(true, "take the absolute value"),
  },

  build = function(self)
    local settings = option.copy(self.options)
    settings.normalize = NORMALIZATIONS[self.normalize]
    return native.create("st_layer", "st_layer_s1", self.label, ffi.new("st_s1_options", settings))
  end,
}
