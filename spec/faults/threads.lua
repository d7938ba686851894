---Runs each kind of work that threads share, for scripts/race-check.
local files = require "spec.support.files"
local st = require "striate"

local folder = files.temporary_folder()

local function run(name, work)
  local began = st.clock()
  work()
  print(("%s: %.1f s"):format(name, st.clock() - began))
end

local function stereo_model(last)
  local front = { st.Pyramid { size = 64, levels = 4 }, st.S1 {}, st.D1 { range = 4 } }
  local c1 = st.C1 { size = 6, stride = 3 }
  return st.model { front[1], front[2], front[3], c1, unpack(last) }
end

local solids, scenes

run("rendering and caching", function()
  solids = st.stimuli.solids({ count = 6 }):cache()
  scenes = st.stimuli.leaves({ count = 12 }):cache()
end)

run("batches and single images", function()
  local model = stereo_model { st.S2 { templates = 20, size = 3 }, st.D2 {}, st.C2 {} }
  model:fit_encode(solids, { check = false })
  model:encode(solids:select { 1 })
  model:forward(solids:get(1))
  model:depth((solids:get(1)))
end)

run("branches", function()
  local dictionary = { st.S2 { templates = 4, size = 2 }, st.C2 {} }
  local model = stereo_model { st.Branch { dictionary, { st.Inhibit {}, st.C2 {} } } }
  model:fit_encode(solids, { check = false })
end)

run("classic models", function()
  for _, preset in ipairs { st.presets.mutch_lowe, st.presets.serre } do
    local model = preset { templates = 16 }
    model:fit_encode(scenes:select { 1, 2, 3, 4 })
    model:encode(scenes:select { 1 })
  end
end)

run("decoding, with and without a damaged file", function()
  local paths = {}
  for i = 1, 24, 2 do
    paths[i] = ("%s/%d.png"):format(folder, i)
    paths[i + 1] = "spec/fixtures/images/" .. (i % 4 == 1 and "squares.jpg" or "squares-lzw.tif")
    st.image.write(paths[i], st.rand({ 40 + i, 40 }, i))
  end
  local model = st.model { st.Pyramid { size = 32, levels = 2 }, st.S1 {}, st.C2 {} }
  model:encode(st.dataset.files(paths))
  st.dataset.files(paths):cache()
  files.write_file(paths[9], "not a picture")
  files.write_file(paths[15], "nor this")
  assert(not pcall(function()
    model:encode(st.dataset.files(paths))
  end))
end)

run("ICA and population codes", function()
  local model = st.model { st.ICA { size = 8, filters = 24, patches = 12000 }, st.Population {} }
  model:fit_encode(scenes)
  model:encode(scenes:select { 1 })
end)

local rows, labels = st.randn({ 600, 40 }, 1), {}
for i = 1, 600 do
  labels[i] = i % 3
end

run("PCA and LLE", function()
  local model = st.model { st.Standardize {}, st.PCA { dims = 10 }, st.LLE { dims = 3 } }
  model:fit(rows):encode(rows + 0.1)
end)

run("splits and statistics", function()
  st.eval.splits(rows, labels, { train = 10, repeats = 40, pca = 8 })
  st.eval.retrieval(rows, labels, { k = 5 })
  local matrix = st.eval.rdm(rows:narrow(1, 1, 40))
  st.eval.compare(matrix, matrix, { permutations = 100 })
end)

run("tensors and tables", function()
  local large = st.randn({ 700, 900 }, 1)
  local sums = (large * large):transpose():clone():sum(1) + large:max(2) + large:topk(1, 2):sum(2)
  st.save(folder .. "/a.csv", st.stack({ sums, sums }, 2))
  st.load(folder .. "/a.csv")
end)

run("emptying the threads' caches of blocks", function()
  assert(st.memory().cached > 0 and not pcall(st.zeros, 2 ^ 24, 2 ^ 24))
end)

files.remove_temporary_folders()
