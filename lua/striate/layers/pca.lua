local Tensor = require "striate.tensor"
local errors = require "striate.errors"
local layer = require "striate.layer"
local native = require "striate.native"
local option = require "striate.option"

---@param value any
---@return boolean
local function is_power(value)
  return option.is_finite(value) and value >= 0 and value <= 2
end

return layer.declare {
  type = "PCA",
  help = "Gives centred scores along the axes of greatest variance.",
  input = "vector",
  output = "vector",
  learns = { "mean", "rounding", "axes", "deviations" },
  options = {
    dims = option.count(128, "how many axes to keep"),
    whiten = option.custom(
      0,
      "scores are divided by their standard deviation to this power",
      "a number from 0 to 2",
      is_power
    ),
  },

  fit = function(self, rows)
    local mean, rounding, axes, deviations =
      native.create_several("st_tensor", 4, "st_pca_fit", rows, self.dims)
    local learned = {
      mean = Tensor.wrap(mean),
      rounding = Tensor.wrap(rounding),
      axes = Tensor.wrap(axes),
      deviations = Tensor.wrap(deviations),
    }
    local found = learned.axes:size(1)
    if found < self.dims then
      errors.warn("dims is %d, but the rows vary along only %d; it keeps those", self.dims, found)
    end
    return learned
  end,

  apply = function(self, rows)
    return Tensor.result(
      "st_pca_apply",
      rows,
      self.mean,
      self.rounding,
      self.axes,
      self.deviations,
      self.whiten
    )
  end,
}
