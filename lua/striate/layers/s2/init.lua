local Tensor = require "striate.tensor"
local choose_afferents = require "striate.layers.s2.afferents"
local errors = require "striate.errors"
local ffi = require "ffi"
local kmeans = require "striate.layers.s2.kmeans"
local layer = require "striate.layer"
local native = require "striate.native"
local option = require "striate.option"
local shared = require "striate.layers.shared_options"

local PATCHES_A_TEMPLATE = 50

---@param value any
---@return boolean
local function is_afferents(value)
  return value == "all" or value == "dominant" or option.is_count(value)
end

---@param value any
---@return boolean
local function is_positive(value)
  return option.is_finite(value) and value > 0
end

---Ready-made templates decide `templates` and `size`.
---@param self striate.Layer
---@param given table
local function check(self, given)
  if self.learned and not self.activity then
    local name = self.disparity and "disparity" or "mask"
    errors.raise("%s was given without activity; give both, or neither and fit the model", name)
  elseif self.is_frozen and self.learn == "kmeans" then
    errors.raise "ready-made templates are never fitted; leave out either learn or activity"
  elseif self.patches and self.learn ~= "kmeans" then
    errors.raise "patches has no effect unless learn = 'kmeans'"
  elseif self.patches and self.patches < self.templates then
    errors.raise("%d patches are too few; use patches >= %d", self.patches, self.templates)
  elseif self.activity and self.activity:dims() == 4 and self.activity:count() > 0 then
    self.options.templates = given.templates or self.activity:size(1)
    self.options.size = given.size or self.activity:size(4)
    self.learned.mask = self.mask
      or choose_afferents(self.afferents, self.activity, { seed = 1, stream = 0 })
  end
end

---@param self striate.Layer
---@param input striate.MapInput
---@param context striate.FitContext
---@return table
local function fit(self, input, context)
  local clusters = self.learn == "kmeans"
  local activity, disparity, sources = input.sample {
    count = clusters and (self.patches or PATCHES_A_TEMPLATE * self.templates) or self.templates,
    size = self.size,
    threshold = self.threshold,
    sources = true,
  }
  local source = assert(sources)
  if clusters then
    local typical
    activity, disparity, typical = kmeans(activity, disparity, self.templates)
    source = {}
    for i, patch in ipairs(typical) do
      source[i] = assert(sources)[patch]
    end
  end
  local mask = choose_afferents(self.afferents, activity, context)
  return { activity = activity, disparity = disparity, mask = mask, source = source }
end

return layer.declare {
  type = "S2",
  help = "Matches each patch to a dictionary of templates, by shape and by depth.",
  input = "map",
  output = "map",
  options = {
    templates = option.count(32, "the size of the dictionary"),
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
    learn = option.choice(
      { "sample", "kmeans" },
      "copy random patches, or take their clusters' means"
    ),
    patches = option.count(nil, "how many patches k-means learns from; 50 a template if left out"),
    afferents = option.custom(
      "all",
      "the units that count: all, the strongest feature at each position, or this many at random",
      "'all', 'dominant' or a whole number of 1 or more",
      is_afferents
    ),
    scale = option.choice({ "norm", "size" }, "what the tuning width is relative to"),
    activity = Tensor.option "ready-made templates: count x features x size x size",
    disparity = Tensor.option "their disparities, in the same shape",
    mask = Tensor.option "1 for each unit that counts, in place of afferents",
  },
  arrays = { "activity", "disparity", "mask" },
  learns = { "activity" },
  check = check,
  fit = fit,

  inherit = function(self, flow)
    flow.dictionary = self
  end,

  build = function(self)
    local settings = option.copy(self.options)
    settings.weighted = self.weighting ~= "none"
    settings.scales_by_size = self.scale == "size"
    local options = ffi.new("st_s2_options", settings)
    return native.create(
      "st_layer",
      "st_layer_s2",
      self.label,
      options,
      self.activity,
      self.disparity,
      self.mask
    )
  end,
}
