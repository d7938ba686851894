---Striate: hierarchical models of vision.
local runtime = require "striate.runtime"

---Fills `target` on first use: each name leads to a module, or to a module's field of that name.
local function lazily(target, modules, fields)
  return setmetatable(target, {
    __index = function(_, name)
      if modules[name] then
        return require("striate." .. modules[name])
      end
      return fields[name] and require("striate." .. fields[name])[name]
    end,
  })
end

local st = {
  version = runtime.version,
  clock = runtime.clock,
  device = runtime.device,
  devices = runtime.devices,
  hardware = runtime.hardware,
  memory = runtime.memory,
  synchronize = runtime.synchronize,
  threads = runtime.threads,
}

st.eval = lazily({}, {
  splits = "eval.splits",
  ttest = "eval.ttest",
  retrieval = "eval.retrieval",
  rdm = "eval.rdm",
  compare = "eval.compare",
  disparity_range = "eval.disparity_range",
}, {})

local fields = { save = "storage", load = "storage" }
st.model, st.map = require("striate.model").new, require("striate.map").new
for name in
  ("tensor zeros ones full rand randn arange cat stack eye linspace is_tensor"):gmatch "%S+"
do
  fields[name] = "tensor.create"
end
local modules = { image = "image", dataset = "dataset", stimuli = "stimuli", presets = "presets" }
modules.RLS = "rls"
for name in
  ("Pyramid S1 D1 C1 S2 D2 C2 Flatten ICA Population Contrast Log Normalize Standardize PCA LLE"):gmatch "%S+"
do
  fields[name] = "layers"
end

return lazily(st, modules, fields)
