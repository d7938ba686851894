---What ranks.lua runs under mpirun. It prints names and seconds.
local measure = require "measure"
local st = require "striate"

local MEETINGS, MEGABYTES = 1000, 32

local folder = arg[1]
local data = st.dataset.stereo(folder .. "/pairs")
local model = st.presets.stereo({}):fit(data)

---@param name string
---@param count integer
---@param work function
local function report(name, count, work)
  print(name, measure.best(work) / count)
end

report("encode", data.size, function()
  model:encode(data)
end)

local runs = 0
report("shards", data.size, function()
  runs = runs + 1
  local path = ("%s/%d-%d.shards"):format(folder, st.ranks, runs)
  model:encode_shards(data, path, { size = data.size / 2 })
end)

report("meeting", MEETINGS, function()
  for _ = 1, MEETINGS / 2 do
    st.once(function() end) -- the ranks meet before it and after it
  end
end)

local values = st.zeros(MEGABYTES * 1e6 / 4)
report("megabyte", MEGABYTES, function()
  st.once(function()
    return values
  end)
end)
