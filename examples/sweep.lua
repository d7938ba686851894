-- Where in the hierarchy should the eyes be matched, and how should its top be read out?
local argparse = require "argparse"
local st = require "striate"

local parser = argparse("sweep.lua", "Scores several orders of layers on cubes and cylinders.")
parser:option("--count", "pairs a class", "150", tonumber)
parser:option("-o --output", "also draw the scores, as .png, .svg or .pdf")
local options = parser:parse()
if options.output then
  st.plot.check(options.output)
end

local D1, C1, S2 = st.D1 {}, st.C1 {}, st.S2 {}

local results = st.sweep {
  st.Pyramid {},
  st.variants(st.S1, { orientations = { 4, 8 } }),
  { { D1, C1 }, { C1, D1 }, { C1 } },
  { S2, { S2, st.D2 {} }, { S2, st.C1 { size = 4, stride = 2 }, S2 } },
  { st.C2 {}, st.Population {} },

  data = st.stimuli.solids { count = options.count, seed = 1 },
  fit = st.stimuli.solids({ count = 32, seed = 2 }):cache(),
  score = function(rows, labels)
    return st.eval.splits(rows, labels, { train = 5, pca = 128, pca_on = "all" }).mean
  end,
}
print(results)
if options.output then
  st.plot.bars(results, options.output, { ylabel = "accuracy", reference = 0.5 })
end
