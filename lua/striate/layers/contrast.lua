---Contrast: local normalisation of brightness and contrast.
local layer = require "striate.layer"
local native = require "striate.native"
local option = require "striate.option"

return layer.declare {
  type = "Contrast",
  help = "Takes out the local mean and divides by the local contrast.",
  input = "map",
  output = "map",
  options = {
    sigma = option.number(4, "width of the Gaussian neighbourhood, in cells"),
    floor = option.number(0.02, "added to the local contrast, so that noise is not amplified"),
  },
  reach = function(self, spacing)
    local radius = 2 * math.ceil(3 * self.sigma) * spacing -- it blurs twice
    return radius, radius
  end,
  build = function(self)
    return native.create("st_layer", "st_layer_contrast", self.label, self.sigma, self.floor)
  end,
}
