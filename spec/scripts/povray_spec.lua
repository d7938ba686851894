local st = require "striate"
local support = require "spec.support"

describe("scripts/povray.lua", function()
  local has_povray = support.run({ "-c", "command -v povray", program = "sh" }).status == 0
  local it_renders = has_povray and it or pending

  it_renders("renders what the engine's own ray caster does", function()
    local folder = support.temporary_folder() .. "/it's here"
    local result = support.run { "scripts/povray.lua", folder, "--set", "shape", "--count", "1" }
    assert.equal(0, result.status, result.errors)
    local theirs, ours = st.dataset.stereo(folder .. "/shape"), st.stimuli.solids { count = 1 }
    assert.same(ours.labels, theirs.labels)
    for i = 1, ours.size do
      -- The two sample the pixels on an edge differently.
      support.assert_close(
        { theirs:get(i) },
        { ours:get(i) },
        { absolute = 0.02, outliers = 0.004 }
      )
    end
  end)
end)
