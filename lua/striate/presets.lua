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

---One chain for each size, among which the templates are shared out.
---@param templates integer
---@param sizes integer[]
---@param s2 table S2's other options
---@param c2 table
---@return table chains for a Branch
local function chains_by_size(templates, sizes, s2, c2)
  local chains = {}
  for k = 1, math.min(#sizes, templates) do
    s2.size, s2.templates = sizes[k], math.floor((templates + #sizes - k) / #sizes)
    chains[k] = { layers.S2(s2), layers.C2(c2) }
  end
  return chains
end

local MUTCH_LOWE_OPTIONS = { templates = option.count(4096, "of all four sizes together") }

---Mutch and Lowe's HMAX with sparse, localised features (2006).
---@param options? { templates: integer? }
---@return striate.Model
function presets.mutch_lowe(options)
  local templates = option.read("presets.mutch_lowe", MUTCH_LOWE_OPTIONS, options).templates
  local s2 = { afferents = "dominant", scale = "size", sigma = 1 }
  local c2 = { reach = 0.0575, scales = 1 }
  return Model.new {
    layers.Pyramid { size = 140, levels = 9, kernel = "cubic" },
    layers.S1 { orientations = 12, normalize = "l2" },
    layers.Inhibit {},
    layers.C1 {},
    layers.Inhibit {},
    layers.Branch(chains_by_size(templates, { 4, 8, 12, 16 }, s2, c2)),
  }
end

local SERRE_OPTIONS = { templates = option.count(2048, "in S2b and in S2; S3 has half as many") }

---The HMAX of Serre, Oliva and Poggio (2007), on a pyramid.
---@param options? { templates: integer? }
---@return striate.Model
function presets.serre(options)
  local templates = option.read("presets.serre", SERRE_OPTIONS, options).templates
  local sigma = 1 / 3
  local bypass = chains_by_size(
    templates,
    { 5, 7, 9, 11, 13, 15 },
    { afferents = 100, sigma = sigma },
    {}
  )
  bypass.name = "C2b"
  return Model.new {
    layers.Pyramid { kernel = "cubic" },
    layers.S1 { wavelength = 3.5, sigma = 2.8, normalize = "l2" },
    layers.C1 { size = 8, stride = 3 },
    layers.Branch {
      {
        layers.S2 { templates = templates, size = 3, afferents = 10, sigma = sigma },
        layers.C1 { size = 8, stride = 3, name = "C2" },
        layers.S2 {
          templates = math.ceil(templates / 2),
          size = 3,
          afferents = 100,
          sigma = sigma,
          name = "S3",
        },
        layers.C2 { name = "C3" },
      },
      { layers.Branch(bypass) },
    },
  }
end

return presets
