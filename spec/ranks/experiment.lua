---A script that knows nothing of MPI. spec/ranks and scripts/hosts-check compare its runs.
local st = require "striate"

local results = {}

local stereo = st.presets.stereo { templates = 4 }
stereo:fit(st.stimuli.solids { count = 1, seed = 1 })
results.stereo = stereo:encode(st.stimuli.solids { count = 4, seed = 2 })
results.few = stereo:encode(st.stimuli.solids { count = 1, seed = 3 }, { stage = "C1" })
results.one = stereo:encode(st.stimuli.solids({ count = 1, seed = 4 }):select { 2 })

local Centre = st.layer.define {
  name = "Centre",
  fit = function(_, input)
    return { mean = input.sample({ count = 20 }):mean(), notes = { { 1, true }, word = "a" } }
  end,
  forward = function(self, map)
    return map:transform(function(activity)
      return (activity - self.mean * self.notes[1][1]):abs()
    end)
  end,
}
local scenes = st.stimuli.leaves { count = 3, size = 24 }
local edges, pool = st.S1 { size = 7 }, st.C1 { size = 4, stride = 4 }
local pyramid = st.Pyramid { size = false, levels = 2 }
local root = st.Lambda(function(activity)
  return activity:sqrt()
end)
local own = st.model { pyramid, edges, Centre {}, root, pool, st.Standardize {} }
results.own = own:fit_encode(scenes)

-- Enough for the ranks to meet several times.
local many = st.rand({ 900, 2, 2 }, 5)
results.many = st.model({ st.Flatten {} }):encode(many)
assert(results.many:equal(many:reshape(900, 4)))

local sweep = st.sweep {
  pyramid,
  edges,
  { pool, st.C1 { size = 6 }, st.C1 { size = 99 } },
  { st.Flatten {}, { st.S2 { templates = 3, size = 2 }, st.C2 {} } },
  data = scenes,
  score = function(rows)
    return rows:sum(2):dot(st.arange(1, scenes.size)) -- depends on their order
  end,
}
for _, entry in ipairs(sweep) do
  print(entry.name, entry.score)
end
io.write(#sweep.refused, " refused\n")
print(st.eval.splits(results.own, scenes.labels, { train = 1, repeats = 5 }).mean)

st.save("results.npz", results)
st.save("stereo.striate", stereo)
local again = st.load("stereo.striate"):encode(st.stimuli.solids { count = 4, seed = 2 })
assert(again:equal(st.load("results.npz").stereo))
print(own:encode_shards(scenes, "own.shards", { size = 5 }):rows():equal(results.own))
