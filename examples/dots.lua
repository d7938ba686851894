-- Cubes and cylinders as random-dot stereograms, in which one eye sees no solid at all. A sweep
-- looks for a chain that tells them apart, and the best is then tested on pairs that it never met.
local Curvature = require "layers.curvature"
local argparse = require "argparse"
local st = require "striate"

local parser = argparse("dots.lua", "Finds a chain that sees shape in random dots.")
parser:option("--count", "pairs a class", "150", tonumber)
parser:option("--fresh", "how many fresh sets to test on", "5", tonumber)
local options = parser:parse()

local function dots(seed, surface)
  return st.stimuli.solids { count = options.count, seed = seed, surface = surface or "dots" }
end

local function accuracy(rows, labels)
  return st.eval.splits(rows, labels, { train = 5, repeats = 500, pca = 128, pca_on = "all" }).mean
end

local dictionary = st.stimuli.solids { count = 32, seed = 2, surface = "dots" }
local readouts = {
  { st.C1 {}, st.S2 {}, st.D2 {}, st.C2 {} },
  { st.C1 {}, st.S2 { templates = 256, size = 8 }, st.C2 {} },
}
for _, curvature in ipairs(st.variants(Curvature, { size = { 11, 17, 23, 29 } })) do
  readouts[#readouts + 1] = { curvature, st.Population {} }
end

local results = st.sweep {
  st.Pyramid {},
  st.S1 {},
  st.variants(st.D1, { rows = { 0, 4 } }),
  readouts,
  data = dots(1),
  fit = dictionary,
  score = accuracy,
}
print(results)

-- The best of many scores is flattered by chance, so it has to be earned again.
local best, default = results[1].model, st.presets.stereo({}):fit(dictionary)
print(("\n%-6s %8s %8s %15s"):format("seed", "default", "best", "anticorrelated"))
for seed = 101, 100 + options.fresh do
  local function test(model, data)
    return accuracy(model:encode(data), data.labels)
  end
  local data, opposed = dots(seed):cache(), dots(seed, "anticorrelated")
  local scores = { test(default, data), test(best, data), test(best, opposed) }
  print(("%-6d %8.3f %8.3f %15.3f"):format(seed, unpack(scores)))
end
