---ICA: a bank of filters whose responses to the training patches are as sparse as can be.
local Tensor = require "striate.tensor"
local errors = require "striate.errors"
local ffi = require "ffi"
local layer = require "striate.layer"
local native = require "striate.native"
local option = require "striate.option"
local pairs = require "striate.pairs"

---@class striate.ICAReport
---@field converged boolean whether `change` is within the tolerance
---@field passes integer over the patches
---@field change number the most that one more FastICA step would move a filter, in 1 - |cos|
---@field log_cosh number the mean over sources and patches; lower is sparser
---@field variance number the share of the patches' variance that the filters span

---Ready-made weights decide `filters` and `size`.
---@param self striate.Layer
---@param given table
local function adopt_weights(self, given)
  local shape = self.weights:shape()
  if #shape ~= 4 or shape[3] ~= shape[4] then
    errors.raise(
      "weights must be filters x features x size x size, not %s",
      table.concat(shape, " x ")
    )
  end
  for name, value in pairs { filters = shape[1], size = shape[3] } do
    if given[name] and given[name] ~= value then
      errors.raise("%s = %d, but the weights have %d; leave it out", name, given[name], value)
    end
    self.options[name] = value
  end
end

---@param self striate.Layer
---@param given table
local function check(self, given)
  if self.tolerance <= 0 or self.tolerance >= 1 then
    errors.raise("tolerance must lie between 0 and 1, not %g; try tolerance = 1e-4", self.tolerance)
  elseif self.weights then
    adopt_weights(self, given)
  elseif self.patches <= self.filters then
    errors.raise(
      "%d patches are too few for %d filters; use patches > %d, and best a few hundred a filter",
      self.patches,
      self.filters,
      self.filters
    )
  end
end

---@param self striate.Layer
---@param report striate.ICAReport
local function warn_of_no_convergence(self, report)
  local advice = report.passes >= self.max_passes and "raise max_passes" or "raise tolerance"
  errors.warn(
    "did not converge in %d passes: a filter still moves by %.2g, above tolerance = %g; "
      .. "%s, or use more patches or fewer filters",
    report.passes,
    report.change,
    self.tolerance,
    advice
  )
end

---@param self striate.Layer
---@param input striate.MapInput
---@param context striate.FitContext
---@return { weights: striate.Tensor, basis: striate.Tensor, report: striate.ICAReport }
local function fit(self, input, context)
  local patches = input.sample { count = self.patches, size = self.size }
  local options = ffi.new("st_ica_options", {
    filters = self.filters,
    iterations = self.iterations or 0,
    max_passes = self.max_passes,
    tolerance = self.tolerance,
    seed = context.seed,
    stream = context.stream,
  })
  local found = ffi.new "st_ica_report" --[[@as striate.ICAReport]]
  local weights, basis =
    native.create_several("st_tensor", 2, "st_ica_fit", patches, options, found)
  local report = {
    converged = found.converged,
    passes = found.passes,
    change = found.change,
    log_cosh = found.log_cosh,
    variance = found.variance,
  }
  if not report.converged and not self.iterations then
    warn_of_no_convergence(self, report)
  end
  return { weights = Tensor.wrap(weights), basis = Tensor.wrap(basis), report = report }
end

return layer.declare {
  type = "ICA",
  help = "Responds |w . x| to every patch, with filters learned by independent component analysis.",
  input = "map",
  output = "map",
  options = {
    filters = option.count(384, "how many filters to learn; below features x size x size"),
    size = option.count(20, "width of a filter, in cells"),
    patches = option.count(150000, "how many random patches to learn from"),
    tolerance = option.number(1e-4, "converged once no filter would move more, in 1 - |cos|"),
    max_passes = option.count(200, "passes over the patches before giving up with a warning"),
    iterations = option.count(nil, "run exactly this many plain FastICA steps instead"),
    rectify = option.flag(true, "take the absolute value"),
    weights = Tensor.option "ready-made filters x features x size x size, in place of fitting",
  },
  arrays = { "weights" },
  learns = { "weights" },
  check = check,
  inherit = function(_, flow)
    flow.dictionary = nil
  end,
  fit = fit,
  build = function(self)
    return native.create(
      "st_layer",
      "st_layer_ica",
      self.label,
      self.filters,
      self.size,
      self.rectify,
      self.weights
    )
  end,
}
