-- A layer written in Lua that learns, and that is saved and loaded like any other.
local Divisive = require "layers.divisive"
local argparse = require "argparse"
local st = require "striate"

local parser = argparse("normalization.lua", "Learns divisive normalisation of S1's responses.")
parser:argument("folder", "your own images; dead leaves if left out"):args "?"
parser:option("-o --output", "the model to write", "normalization.striate")
local options = parser:parse()
st.check_writable(options.output)

local data = options.folder and st.dataset.folder(options.folder)
  or st.stimuli.leaves { count = 25 }
local model = st.model {
  st.Pyramid { size = 128, levels = 3 },
  st.S1 { orientations = 6, normalize = "none" },
  Divisive {},
}
st.save(options.output, model:fit(data))
model = st.load(options.output)
print("How much each orientation (a column) inhibits each other one:")
print(model:layer("Divisive").weights)

---The mean correlation between the energies of two different features, over the images.
---@param stage string
---@return number
local function dependence(stage)
  local total = 0
  for _, map in model:maps(data, { stage = stage }) do
    local energy, features = map:activity(1) ^ 2, map.features
    local correlations = 1 - st.eval.rdm(energy:reshape(features, -1))
    total = total + (correlations:sum() - features) / (features * (features - 1))
  end
  return total / data.size
end

print(("Features' energies correlate at %.3f before it"):format(dependence "S1"))
print(("and at %.3f after it. Wrote %s"):format(dependence "Divisive", options.output))
