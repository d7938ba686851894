---The stereo model, from decoded pairs to C2 in the host's memory, and its evaluation.
local lfs = require "lfs"
local measure = require "measure"
local peers = require "peers"
local st = require "striate"

local stereo = {}

local SIDE = 256
local SINGLE_PAIRS = 16

---`count` square pairs, going round the dataset as often as it takes.
---@param data striate.Dataset
---@param count integer
---@param side? integer that of the base, if left out
---@return striate.Dataset pairs, striate.Tensor left, striate.Tensor right
function stereo.stack(data, count, side)
  side = side or SIDE
  local left, right = st.zeros(count, side, side), st.zeros(count, side, side)
  for i = 1, count do
    local left_image, right_image = data:get((i - 1) % data.size + 1)
    left[i]:copy(st.image.resize(left_image, side, side))
    right[i]:copy(st.image.resize(assert(right_image), side, side))
  end
  return st.dataset.tensors(left, right), left, right
end

---Writes a dataset as `st.dataset.stereo` reads it.
---@param folder string
---@param data striate.Dataset
function stereo.write_pairs(folder, data)
  lfs.mkdir(folder)
  for i = 1, data.size do
    local left, right = data:get(i)
    st.image.write(("%s/%d_left.png"):format(folder, i), left)
    st.image.write(("%s/%d_right.png"):format(folder, i), assert(right))
  end
end

---@param settings bench.Settings
---@param title string
---@param source striate.Dataset
---@param dictionary table S2's options
local function time_pairs(settings, title, source, dictionary)
  local count = settings.device == "cuda" and 256 or SINGLE_PAIRS
  local on_host, left, right = stereo.stack(source, count)
  local data = on_host:cache(settings.device)
  local model =
    st.model { st.Pyramid {}, st.S1 {}, st.D1 {}, st.C1 {}, st.S2(dictionary), st.D2 {}, st.C2 {} }
  model:fit(data, { check = false })

  local function seconds_per_pair(batches, pairs_in_all)
    return measure.best(function()
      for _, batch in ipairs(batches) do
        model:encode(batch):to "cpu"
      end
    end) / pairs_in_all
  end
  local singles = {}
  for i = 1, SINGLE_PAIRS do
    singles[i] = data:select { i }
  end
  local batched, single = seconds_per_pair({ data }, count), seconds_per_pair(singles, SINGLE_PAIRS)

  local s2 = model:layer "S2"
  local peer = peers.run(settings, "stereo", {
    left = left,
    right = right,
    activity = s2.activity,
    disparity = s2.disparity,
    expected = model:encode(data),
  })
  measure.report(title .. ", a pair in a batch", batched, peer.batched)
  measure.report(title .. ", one pair", single, peer.single)
  if settings.device == "cuda" then
    measure.report(title .. ", a pair from the host", seconds_per_pair({ on_host }, count))
  end
end

---@param settings bench.Settings
---@param suffix string
---@param dictionary table
local function time_sources(settings, suffix, dictionary)
  time_pairs(
    settings,
    "Renders" .. suffix,
    st.stimuli.solids { task = "shape", count = 128 },
    dictionary
  )
  if settings.pairs then
    time_pairs(settings, "Photographs" .. suffix, st.dataset.stereo(settings.pairs), dictionary)
  end
end

---@param settings bench.Settings
function stereo.default(settings)
  time_sources(settings, "", {})
end

---@param settings bench.Settings
function stereo.large_dictionary(settings)
  time_sources(settings, ", 1,024 templates of 8", { templates = 1024, size = 8 })
end

---@param settings bench.Settings
function stereo.splits(settings)
  local data = st.stimuli.solids { task = "shape", count = 150 }
  local rows = st.model({ st.Pyramid {}, st.S1 {}, st.D1 {}, st.C1 {} }):encode(data)
  local seconds = measure.best(function()
    st.eval.splits(rows, data.labels, { train = 5, repeats = 500, pca = 128, pca_on = "all" })
  end)
  local is_cube = {}
  for i, label in ipairs(data.labels) do
    is_cube[i] = label == "cube" and 1 or 0
  end
  local peer = peers.run(settings, "splits", { rows = rows, classes = st.tensor(is_cube) })
  measure.report("PCA and 500 splits of 300 pairs at C1", seconds, peer.splits)
end

return stereo
