---Mutch and Lowe's model, from decoded images to C2 in the host's memory.
local images_of = require("scenes").images
local measure = require "measure"
local peers = require "peers"
local st = require "striate"

local SHAPE = { 140, 186 } -- that of a usual photograph at the model's size

---@param settings bench.Settings
return function(settings)
  local images = images_of(settings, SHAPE, settings.device == "cuda" and 512 or 64)
  local model = st.presets.mutch_lowe({}):fit(images)
  local seconds = measure.best(function()
    model:encode(images):to "cpu"
  end)

  local arrays = { images = images, expected = model:encode(images) }
  for _, suffix in ipairs { "", "_2", "_3", "_4" } do
    local s2 = model:layer("S2" .. suffix)
    arrays["activity" .. s2.size] = s2.activity
    arrays["mask" .. s2.size] = s2.mask
    arrays["origins" .. s2.size] = model:layer("C2" .. suffix).origins
  end
  local peer = peers.run(settings, "classic", arrays)
  measure.report("Mutch and Lowe's model, an image", seconds / images:size(1), peer.classic)
end
