local Tensor = require "striate.tensor"
local errors = require "striate.errors"
local ffi = require "ffi"
local layer = require "striate.layer"
local native = require "striate.native"
local option = require "striate.option"
local shared = require "striate.layers.shared_options"

---@param value any
---@return boolean
local function is_positive(value)
  return option.is_finite(value) and value > 0
end

return layer.declare {
  type = "S2",
  help = "Matches each patch to a dictionary of templates, by shape and by depth.",
  input = "map",
  output = "map",
  options = {
    templates = option.count(32, "how many patches to sample for the dictionary"),
    size = option.count(4, "template width, in cells"),
    sigma = option.number(0.5, "tuning width, relative to a template's norm"),
    relative = option.number(1, "weight of differences in relief"),
    absolute = option.number(0.002, "weight of differences in distance"),
    mismatch = option.number(0.25, "share of the response that no difference in depth takes away"),
    variance = option.custom(
      nil,
      "the unit of squared disparity; the dictionary's own if left out",
      "a number above 0, such as 1",
      is_positive
    ),
    weighting = shared.weighting(),
    threshold = option.number(0.02, "a sampled patch needs a quarter of its places above this"),
    activity = Tensor.option "ready-made templates: count x features x size x size",
    disparity = Tensor.option "their disparities, in the same shape",
  },
  arrays = { "activity", "disparity" },
  learns = { "activity" },

  check = function(self, given)
    if self.disparity and not self.activity then
      errors.raise "disparity was given without activity; give both, or neither and fit the model"
    elseif self.activity and self.activity:dims() == 4 and self.activity:count() > 0 then
      self.options.templates = given.templates or self.activity:size(1)
      self.options.size = given.size or self.activity:size(4)
    end
  end,

  build = function(self)
    local settings = option.copy(self.options)
    settings.weighted = self.weighting ~= "none"
    local options = ffi.new("st_s2_options", settings)
    return native.create(
      "st_layer",
      "st_layer_s2",
      self.label,
      options,
      self.activity,
      self.disparity
    )
  end,

  fit = function(self, input)
    local activity, disparity, source = input.sample {
      count = self.templates,
      size = self.size,
      threshold = self.threshold,
      sources = true,
    }
    return { activity = activity, disparity = disparity, source = source }
  end,
}
