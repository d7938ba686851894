local layer = require "striate.layer"
local native = require "striate.native"
local option = require "striate.option"

return layer.declare {
  type = "Inhibit",
  help = "Silences the weaker features at each place.",
  input = "map",
  output = "map",
  options = {
    level = option.number(0.5, "features below min + level * (max - min) of their place become 0"),
  },
  build = function(self)
    return native.create("st_layer", "st_layer_inhibit", self.label, self.level)
  end,
}
