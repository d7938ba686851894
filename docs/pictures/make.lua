-- Draws the manual's pictures from rendered stimuli: build/striate docs/pictures/make.lua
local st = require "striate"

local folder = arg[0]:match "^(.*/)" or ""

local model = st.presets.stereo { templates = 16 }
model:fit(st.stimuli.solids { count = 16, seed = 1 })

---The middle of an image, where the solid is.
local function close_up(image)
  return image:narrow(1, 4, 216):narrow(2, 21, 216)
end

local solids = st.stimuli.solids { count = 30, seed = 2 }
local left, right = solids:get(13)
local D1 = st.model { st.Pyramid { size = false, levels = 1 }, st.S1 {}, st.D1 { rows = 4 } }
st.show({
  { close_up(left), title = "left eye" },
  { close_up(right), title = "right eye" },
  { D1:forward(close_up(left), close_up(right)).D1, merge = true, title = "D1: edges in depth" },
  { model:layer "S2", title = "S2: templates of shape and depth" },
}, folder .. "stereo.png", { zoom = 1.4 })

st.show(model:forward(left, right), folder .. "stages.png", { zoom = 0.85 })

local data = st.stimuli.solids({ task = "distance", count = 40, seed = 3 }):cache()
local one_eye = st.presets.stereo({ templates = 16 }):fit(solids:mono())
local stages, scores = { "C1", "D2", "C2" }, {}
for i, stage in ipairs(stages) do
  scores[i] = {
    st.eval.splits(one_eye:encode(data:mono(), { stage = stage }), data.labels),
    st.eval.splits(model:encode(data, { stage = stage }), data.labels),
  }
end
st.plot.bars(scores, folder .. "bars.svg", {
  title = "Near or far",
  labels = stages,
  series = { "one eye", "stereo" },
  significance = true,
  reference = 0.5,
  ylabel = "accuracy",
})
