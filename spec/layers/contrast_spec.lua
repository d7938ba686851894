local inputs = require "spec.support.inputs"
local parity = require "spec.support.parity"
local st = require "striate"
local support = require "spec.support"

local check = parity.checker("Contrast", require "spec.plain.contrast")

parity.on_each_device("Contrast", function()
  it("agrees with its plain version by default", function()
    for _, size in ipairs { { 30, 37 }, { 5, 41 }, { 1, 1 } } do
      check({}, inputs.image_map(size[1], size[2]))
    end
  end)

  for name, options in pairs {
    ["a narrow blur"] = { sigma = 0.7, floor = 0.1 },
    ["a blur far wider than the image"] = { sigma = 1e300 },
    ["a blur too narrow to reach a neighbour"] = { sigma = 1e-300 },
  } do
    it("agrees with " .. name, function()
      check(options, inputs.image_map(14, 19))
    end)
  end

  it("treats each eye, level and feature alone, and gives no disparity", function()
    local input = inputs.noise_map { features = 3, disparity = true, { 12, 19 }, { 7, 9 } }
    assert.is_nil(check({ sigma = 1.5 }, input):disparity(1))
  end)

  it("gives zeros for a black image, however small its floor", function()
    local result = st.Contrast { floor = 1e-300 }(st.zeros(9, 9))
    support.assert_identical(result:activity(1), st.zeros(1, 9, 9))
  end)
end)

describe("Contrast", function()
  it("refuses a sigma or a floor that is not positive", function()
    support.assert_refused(function()
      st.Contrast { sigma = 0 }
    end, "Contrast", "sigma = 4")
    support.assert_refused(function()
      st.Contrast { floor = -1 }
    end, "Contrast", "floor = 0.02")
  end)

  it("cannot feed Population, which takes no negative activity", function()
    support.assert_refused(function()
      st.model { st.Contrast {}, st.Population {} }
    end, "Population", "negative")
  end)
end)
