local inputs = require "spec.support.inputs"
local maps = require "spec.plain.maps"
local parity = require "spec.support.parity"
local st = require "striate"
local support = require "spec.support"

local check = parity.checker("S1", require "spec.plain.s1")

parity.on_each_device("S1", function()
  it("agrees with its plain version by default", function()
    for _, size in ipairs { { 11, 11 }, { 23, 26 }, { 47, 13 }, { 14, 85 } } do
      check({}, inputs.image_map(size[1], size[2]))
    end
  end)

  for name, options in pairs {
    ["l2 normalisation"] = { normalize = "l2" },
    ["no normalisation"] = { normalize = "none" },
    ["one orientation"] = { orientations = 1 },
    ["an odd number of orientations"] = {
      orientations = 5,
      size = 7,
      wavelength = 3.5,
      sigma = 2.8,
    },
    ["twelve orientations"] = { orientations = 12, normalize = "l2" },
    ["an even size"] = { size = 8, aspect = 1 },
    ["the smallest size"] = { size = 3, wavelength = 2.5, sigma = 1 },
    ["a large size"] = { size = 17, wavelength = 9, sigma = 7 },
    ["signed responses"] = { rectify = false },
    ["a phase"] = { phase = 1, rectify = false },
    ["odd filters"] = { phase = math.pi / 2, orientations = 6 },
  } do
    it("agrees with " .. name, function()
      check(options, inputs.image_map(20, 37))
    end)
  end

  it("filters each feature, drops small levels and gives no disparity", function()
    local input =
      inputs.noise_map { features = 3, disparity = true, { 12, 15 }, { 7, 9 }, { 6, 8 } }
    local result = check({ size = 7 }, input)
    assert.are.equal(2, result.levels)
    assert.is_nil(result:disparity(1))
  end)

  it("stays finite and exact on black and on faint images", function()
    for _, brightness in ipairs { 0, 0.001 } do
      local image = st.rand({ 1, 14, 19 }, 1) * brightness
      local input = { left = { { spacing = 1, activity = image:totable() } } }
      check({}, input)
      check({ normalize = "l2" }, input)
    end
  end)

  it("takes negative input unless it divides by luminance", function()
    check(
      { normalize = "l2" },
      { left = { { spacing = 1, activity = st.randn({ 1, 12, 13 }, 1):totable() } } }
    )
  end)

  it("prefers vertical stripes with its first filter", function()
    local stripes = maps.plane(11, 11, function(_, x)
      return 0.5 + 0.5 * math.cos(x - 6)
    end)
    local responses = st.S1 {}(st.tensor(stripes)):activity(1):reshape(4)
    support.assert_identical(responses:get(1), responses:max())
    assert.is_true(responses:get(1) > 5 * responses:get(3))
  end)
end)
