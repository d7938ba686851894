---Reading and writing files that are in the system's cache, beside NumPy, SciPy and Pillow.
local measure = require "measure"
local peers = require "peers"
local st = require "striate"

---@param settings bench.Settings
---@param folder string
local function time_files(settings, folder)
  local large, small, rows =
    st.rand({ 5000, 5000 }, 1), st.rand({ 10, 10 }, 2), st.rand({ 2000, 500 }, 3)
  local picture = st.image.resize(st.stimuli.leaves({ count = 1, size = 512 }):get(1), 2000, 2000)
  local peer =
    peers.run(settings, "files", { large = large, small = small, rows = rows, picture = picture })
  for _, case in ipairs {
    { ".npy of 100 MB", "large.npy", large },
    { ".npy of 100 values", "small.npy", small },
    { ".npz of 100 MB", "large.npz", { large = large } },
    { ".mat of 100 MB", "large.mat", { large = large } },
    { ".csv of a million values", "rows.csv", rows },
    { ".png of 4 million pixels", "picture.png", picture, st.image.write, st.image.read },
  } do
    local title, name, value = unpack(case)
    local save, load = case[4] or st.save, case[5] or st.load
    local path = folder .. "/" .. name
    local saving = measure.best(function()
      os.remove(path) -- replacing a file would wait for the disk, which the peers do not
      save(path, value)
    end)
    local loading = measure.best(function()
      load(path)
    end)
    measure.report("Saving " .. title, saving, peer["save " .. name])
    measure.report("Loading " .. title, loading, peer["load " .. name])
  end
end

---@param settings bench.Settings
return function(settings)
  measure.in_folder(function(folder)
    time_files(settings, folder)
  end)
end
