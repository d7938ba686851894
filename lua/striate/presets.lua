---The published models, as ordinary unfitted ones.
local Model = require "striate.model"
local disparity = require "striate.layers.disparity"
local errors = require "striate.errors"
local layers = require "striate.layers"
local option = require "striate.option"

local presets = {}

local PAPER_WEIGHT = 0.01

local STEREO_OPTIONS = {
  range = disparity.range_option(),
  templates = option.count(32, "the size of the dictionary"),
  paper = option.flag(false, "read every rule of the paper literally"),
  weight = option.number(
    nil,
    "with paper = true, what a pixel of disparity counts beside activity"
  ),
}

---The stereo HMAX of Eberhardt, Fahle and Zetzsche.
---@param options? { range: (number|number[])?, templates: integer?, paper: boolean?, weight: number? }
---@return striate.Model
function presets.stereo(options)
  options = option.read("presets.stereo", STEREO_OPTIONS, options)
  local c1, s2, c2 = {}, {}, {}
  if options.paper then
    local weight = options.weight or PAPER_WEIGHT
    c1 = { carry = "max" }
    s2 = { weighting = "none", relative = 0, absolute = weight ^ 2, mismatch = 0, variance = 1 }
    c2 = { carry = "max", weighting = "none", gain = weight }
  elseif options.weight then
    errors.raise "presets.stereo: weight belongs to the literal reading; add paper = true"
  end
  s2.templates = options.templates
  return Model.new {
    layers.Pyramid {},
    layers.S1 {},
    layers.D1 { range = options.range },
    layers.C1(c1),
    layers.S2(s2),
    layers.D2 {},
    layers.C2(c2),
  }
end

local MANIFOLD_OPTIONS = {
  filters = option.count(nil, "as in ICA"),
  size = option.count(nil, "as in ICA"),
  patches = option.count(nil, "as in ICA"),
  dims = option.count(nil, "as in LLE"),
  neighbors = option.count(nil, "as in LLE"),
}

---@class striate.ManifoldOptions
---@field filters? integer
---@field size? integer
---@field patches? integer
---@field dims? integer
---@field neighbors? integer

---@param name string
---@param given? striate.ManifoldOptions
---@return table ica, table lle
local function manifold_options(name, given)
  local options = option.read(name, MANIFOLD_OPTIONS, given)
  return { filters = options.filters, size = options.size, patches = options.patches }, {
    dims = options.dims,
    neighbors = options.neighbors,
  }
end

---The perceptual manifold of Zhou and Zhang.
---@param options? striate.ManifoldOptions
---@return striate.Model
function presets.manifold(options)
  local ica, lle = manifold_options("presets.manifold", options)
  return Model.new {
    layers.Pyramid { size = { 128, 128 }, levels = 1 },
    layers.ICA(ica),
    layers.Population {},
    layers.LLE(lle),
  }
end

---The same, with contrast normalisation, a coarse layout and a whitened log code.
---@param options? striate.ManifoldOptions
---@return striate.Model
function presets.manifold_plus(options)
  local ica, lle = manifold_options("presets.manifold_plus", options)
  ica.iterations, lle.regularizer = 40, 0.1
  return Model.new {
    layers.Pyramid { size = { 128, 128 }, levels = 1 },
    layers.Contrast {},
    layers.ICA(ica),
    layers.Population { grid = { { 1, 1 }, { 4, 1 } } },
    layers.Log {},
    layers.PCA { dims = 64, whiten = 0.5 },
    layers.Normalize {},
    layers.LLE(lle),
    layers.Normalize {},
  }
end

return presets
