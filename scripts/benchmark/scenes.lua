---The three costly steps of the scene model.
local measure = require "measure"
local peers = require "peers"
local st = require "striate"

local scenes = {}

local SHAPE, FILTERS, FILTER_SIZE = { 128, 128 }, 384, 20

---The scenes at one size; with `most`, no more than that many, evenly spread.
---@param settings bench.Settings
---@param shape integer[]
---@param most? integer
---@return striate.Tensor images on the device
function scenes.images(settings, shape, most)
  local data = settings.scenes and st.dataset.folder(settings.scenes)
    or st.stimuli.leaves { count = 960 }
  local step = math.ceil(data.size / (most or data.size))
  local chosen = data:select(st.arange(1, data.size, step))
  local base = st.model { st.Pyramid { size = shape, levels = 1 } }
  return base:encode(chosen):reshape(chosen.size, shape[1], shape[2])
end

---@param images striate.Tensor
---@return striate.Model model with filters learned briefly, for the steps that follow ICA
local function population_model(images)
  local ica = st.ICA { filters = FILTERS, size = FILTER_SIZE, patches = 20000, iterations = 5 }
  return st.model({ ica, st.Population {} }):fit(images)
end

---@param settings bench.Settings
function scenes.population(settings)
  local images = scenes.images(settings, SHAPE, settings.device == "cuda" and 1024 or 32)
  local model = population_model(images)
  local seconds = measure.best(function()
    model:encode(images):to "cpu"
  end)
  local arrays =
    { images = images, weights = model:layer("ICA").weights, expected = model:encode(images) }
  local peer = peers.run(settings, "population", arrays)
  measure.report("Population code of an image", seconds / images:size(1), peer.population)
end

---@param settings bench.Settings
function scenes.ica(settings)
  local images = scenes.images(settings, SHAPE)
  local model = st.model { st.ICA { filters = FILTERS, size = FILTER_SIZE } }
  local seconds = measure.once(function()
    model:fit(images)
  end)
  local peer = peers.run(settings, "ica", { images = images, weights = model:layer("ICA").weights })
  measure.report("ICA, 150,000 patches to 384 filters", seconds, peer.ica)
end

---@param settings bench.Settings
function scenes.lle(settings)
  local images = scenes.images(settings, SHAPE)
  local rows = population_model(images):encode(images)
  local seconds = measure.best(function()
    st.model({ st.LLE {} }):fit_encode(rows)
  end)
  local peer = peers.run(settings, "lle", { rows = rows })
  measure.report(("LLE, %d x %d to 20"):format(rows:size(1), FILTERS), seconds, peer.lle)
end

return scenes
