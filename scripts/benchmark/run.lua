---The benchmark's command line.
local argparse = require "argparse"
local scenes = require "scenes"
local st = require "striate"
local stereo = require "stereo"

local PARTS = {
  { "stereo", stereo.default },
  { "dictionary", stereo.large_dictionary },
  { "classic", require "classic" },
  { "population", scenes.population },
  { "ica", scenes.ica },
  { "lle", scenes.lle },
  { "splits", stereo.splits },
  { "kernels", require "kernels" },
  { "interfaces", require "interfaces" },
  { "files", require "files" },
  { "variants", require "variants" },
  { "orders", require "orders" },
  { "growth", require "growth" },
  { "tensors", require "tensors" },
  { "ranks", require "ranks" },
}
local NAMES, RUNS = {}, {}
for i, part in ipairs(PARTS) do
  NAMES[i], RUNS[part[1]] = part[1], part[2]
end

local parser = argparse("scripts/bench", "Times Striate beside PyTorch and scikit-learn.")
parser:argument("parts", "What to time (default: all)."):args("*"):choices(NAMES)
parser:option("--device", "Where both sides run.", st.device()):choices { "cpu", "cuda" }
parser:option("--threads", "Threads for both sides."):convert(tonumber)
parser:option("--pairs", "A folder of photographed pairs, to time as well as renders.")
parser:option("--scenes", "A folder of photographs, in place of dead leaves.")
parser:option("--python", "The Python that has the peers' packages.", "python3")
parser:option("--mode", "One form of the stereo peer (default: the fastest)."):choices {
  "eager",
  "compile",
  "numba",
}
parser:flag("--no-peers", "Time Striate alone.")

---@class bench.Settings
---@field parts string[]
---@field device striate.Device
---@field threads integer?
---@field pairs string?
---@field scenes string?
---@field python string
---@field mode string?
---@field no_peers boolean?
local settings = parser:parse()

st.device(settings.device)
st.threads(settings.threads)
print(
  ("Striate %s on %s (%s), %d threads"):format(st.version, st.device(), st.hardware(), st.threads())
)
for _, name in ipairs(#settings.parts > 0 and settings.parts or NAMES) do
  RUNS[name](settings)
end
