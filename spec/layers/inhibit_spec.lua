local inputs = require "spec.support.inputs"
local maps = require "spec.plain.maps"
local parity = require "spec.support.parity"
local plain_inhibit = require "spec.plain.inhibit"
local st = require "striate"
local support = require "spec.support"

local check = parity.checker("Inhibit", plain_inhibit)

parity.on_each_device("Inhibit", function()
  local stereo = inputs.noise_map { features = 5, disparity = true, { 9, 37 }, { 1, 3 } }

  it("agrees with its plain version", function()
    check({}, stereo)
    check({ level = 0.2 }, { left = inputs.noise_map({ features = 12, { 6, 11 } }).left })
  end)

  it("keeps all at level 0, and the strongest alone at level 1", function()
    local activity = st.tensor(stereo.left[1].activity)
    support.assert_identical(check({ level = 0 }, stereo):activity(1), activity)
    local strongest = activity * activity:eq(activity:max(1))
    support.assert_identical(check({ level = 1 }, stereo):activity(1), strongest)
  end)

  it("keeps features that are all equal", function()
    local flat = maps.volume(3, 2, 2, function()
      return 0.3
    end)
    local result = check({}, { left = { { spacing = 1, activity = flat } } })
    support.assert_identical(result:activity(1), st.tensor(flat))
  end)
end)
