---Encodes many small images from files and fits many models, and fails if the memory grows:
---
---    build/striate scripts/soak.lua [IMAGES [FITS]]
local files = require "spec.support.files"
local st = require "striate"

local IMAGES, FITS = tonumber(arg[1]) or 100000, tonumber(arg[2]) or 1000
local DIFFERENT_FILES, REPORTS = 1000, 10
local ALLOWED_GROWTH = 8 -- MB, from the first half's highest to the second half's

---The collector runs by itself as the work goes on. It is run here too, so that where it happens to
---be in its cycle does not count.
---@return number megabytes
local function resident()
  collectgarbage()
  return files.read_file("/proc/self/status"):match "VmRSS:%s*(%d+)" / 1024
end

---@param unit string
---@param total integer
---@param work fun(count: integer, round: integer)
---@return boolean is_flat
local function soak(unit, total, work)
  local highest = { 0, 0 }
  for round = 1, REPORTS do
    work(total / REPORTS, round)
    local size, half = resident(), round <= REPORTS / 2 and 1 or 2
    highest[half] = math.max(highest[half], size)
    local line = "%7d %s: %6.1f MB resident, %5.1f MB live in the engine"
    print(line:format(round * total / REPORTS, unit, size, st.memory().live / 2 ^ 20))
  end
  return highest[2] - highest[1] <= ALLOWED_GROWTH
end

---@return striate.Model
local function stereo_model()
  return st.model {
    st.Pyramid { size = 32, levels = 2 },
    st.S1 { size = 5 },
    st.D1 { range = 2 },
    st.C1 { size = 4, stride = 2 },
    st.S2 { templates = 8, size = 3 },
    st.C2 {},
  }
end

---@return striate.Model
local function manifold_model()
  local ica = st.ICA { size = 4, filters = 6, patches = 2000 }
  return st.model { ica, st.Population {}, st.PCA { dims = 5 }, st.LLE { dims = 2, neighbors = 8 } }
end

local folder, paths = files.temporary_folder(), {}
for i = 1, DIFFERENT_FILES do
  paths[i] = ("%s/%d.png"):format(folder, i)
  st.image.write(paths[i], st.rand({ 32 + i % 7, 32 + i % 11 }, i) ^ 4)
end

---@param count integer
---@return striate.Dataset
local function pairs_of_files(count)
  local chosen = {}
  for i = 1, count do
    local path = paths[i % DIFFERENT_FILES + 1]
    chosen[i] = { path, path }
  end
  return st.dataset.files(chosen)
end

local few_pairs, images = pairs_of_files(8), st.rand({ 24, 24, 24 }, 1) ^ 4
local model = stereo_model():fit(few_pairs, { check = false })

local encoding_is_flat = soak("images", IMAGES, function(count)
  model:encode(pairs_of_files(count / 2))
end)
local fitting_is_flat = soak("fits", FITS, function(count, round)
  for i = 1, count / 2 do
    stereo_model():fit(few_pairs, { seed = round * count + i, check = false })
    manifold_model():fit(images, { seed = round * count + i })
  end
end)
files.remove_temporary_folders()
assert(encoding_is_flat and fitting_is_flat, "the memory grew")
