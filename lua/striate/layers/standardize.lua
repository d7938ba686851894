local Tensor = require "striate.tensor"
local layer = require "striate.layer"
local native = require "striate.native"

return layer.declare {
  type = "Standardize",
  help = "Gives z-scores by each column's fitted mean and deviation; 0 for a constant column.",
  input = "vector",
  output = "vector",
  learns = { "mean", "rounding", "deviations" },
  options = {},

  fit = function(_, rows)
    local mean, rounding, deviations =
      native.create_several("st_tensor", 3, "st_standardize_fit", rows)
    return {
      mean = Tensor.wrap(mean),
      rounding = Tensor.wrap(rounding),
      deviations = Tensor.wrap(deviations),
    }
  end,

  apply = function(self, rows)
    return Tensor.result("st_standardize_apply", rows, self.mean, self.rounding, self.deviations)
  end,
}
