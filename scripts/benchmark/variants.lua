---Work that the kernels were not tuned on. There is no peer; the rows are to be held against each other.
local measure = require "measure"
local st = require "striate"
local stack = require("stereo").stack

---@param changes table<string, table> options, by layer
---@return striate.Model
local function stereo_model(changes)
  local layers = {}
  for i, type in ipairs { "Pyramid", "S1", "D1", "C1", "S2", "D2", "C2" } do
    layers[i] = st[type](changes[type] or {})
  end
  return st.model(layers)
end

local OPTIONS = {
  { "The default", {} },
  { "S1 of size 7", { S1 = { size = 7, wavelength = 3.5, sigma = 2.8 } } },
  { "S1 of size 24", { S1 = { size = 24, wavelength = 12, sigma = 10 } } },
  { "12 orientations", { S1 = { orientations = 12 } } },
  { "Gabors of another phase", { S1 = { phase = 1 } } },
  { "Range 72", { D1 = { range = 72 } } },
  { "Matching over 9 rows", { D1 = { rows = 4 } } },
  { "C1 of 8 by 3", { C1 = { size = 8, stride = 3 } } },
  {
    "The largest disparity, so dense matching",
    { C1 = { carry = "max" }, C2 = { carry = "max" } },
  },
  { "300 templates of size 5", { S2 = { templates = 300, size = 5 } } },
  { "Templates of 20 afferents", { S2 = { afferents = 20 } } },
}

---@param title string
---@param model striate.Model
---@param data striate.Dataset
local function time_encoding(title, model, data)
  model:fit(data:select { 1 }, { check = false })
  measure.report_each(title, data.size, function()
    model:encode(data):to "cpu"
  end)
end

---@param source striate.Dataset
local function time_sizes(source)
  local small = stereo_model { Pyramid = { size = false, levels = 4 } }
  time_encoding("Pairs of 64 pixels", small, (stack(source, 256, 64)))
  local huge = stack(source, 1, 4000)
  time_encoding("A pair of 4,000 pixels, shrunk", stereo_model {}, huge)
  time_encoding("The same at full size", stereo_model { Pyramid = { size = false } }, huge)
end

---@param source striate.Dataset
local function time_other_calls(source)
  local data = stack(source, 8)
  local model = stereo_model({}):fit(data, { check = false })
  local left, right = data:get(1)
  measure.report_each("Every stage of a pair, by forward", 1, function()
    model:forward(left, right)
  end)
  measure.report_each("Depth from one image", 1, function()
    model:depth(left)
  end)
  measure.report_each("Fitting the stereo model to 8 pairs", 1, function()
    model:fit(data, { check = false })
  end)
  time_encoding("Serre's model, an image", st.presets.serre {}, data:mono())
  for _, stimuli in ipairs {
    { "Rendering a pair of solids", st.stimuli.solids { count = 16 } },
    { "Drawing dead leaves", st.stimuli.leaves { count = 16 } },
  } do
    measure.report_each(stimuli[1], stimuli[2].size, function()
      stimuli[2]:cache()
    end)
  end
end

---@param settings bench.Settings
return function(settings)
  local source = settings.pairs and st.dataset.stereo(settings.pairs)
    or st.stimuli.solids { count = 8, surface = "dots" }
  local data = stack(source, 8):cache(settings.device)
  for _, variant in ipairs(OPTIONS) do
    time_encoding(variant[1], stereo_model(variant[2]), data)
  end
  time_sizes(source)
  time_other_calls(source)
end
