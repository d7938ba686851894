local inputs = require "spec.support.inputs"
local maps = require "spec.plain.maps"
local parity = require "spec.support.parity"
local plain_s2 = require "spec.plain.s2"
local st = require "striate"
local support = require "spec.support"

local check = parity.checker("S2", plain_s2)

---Options with a random dictionary.
local function with_dictionary(options, count, features, size)
  local shape = { count, features, size, size }
  return maps.with_defaults(options, {
    activity = st.rand(shape, 1) * 0.7,
    disparity = st.randn(shape, 2) * 2,
  })
end

local function noise(features, disparity)
  return inputs.noise_map {
    features = features,
    disparity = disparity,
    spacing = 5,
    { 8, 23 },
    { 5, 12 },
    { 3, 9 },
  }
end

parity.on_each_device("S2", function()
  for name, options in pairs {
    ["its defaults"] = {},
    ["a wider tuning"] = { sigma = 1.5 },
    ["other weights of depth"] = { sigma = 1, relative = 0.3, absolute = 0.2, mismatch = 0.6 },
    ["a given variance"] = { sigma = 1, variance = 9, mismatch = 0 },
    ["plain concatenation"] = {
      sigma = 8,
      weighting = "none",
      relative = 0,
      absolute = 1,
      mismatch = 0,
      variance = 1,
    },
    ["unweighted relief"] = { sigma = 2, weighting = "none" },
  } do
    it("agrees with " .. name, function()
      check(with_dictionary(options, 5, 4, 4), noise(4, true))
    end)
  end

  it("agrees for any number and size of templates", function()
    check(with_dictionary({ sigma = 1 }, 1, 1, 1), noise(1, true))
    check(with_dictionary({ sigma = 1 }, 37, 2, 3), noise(2, true))
    check(with_dictionary({ sigma = 1 }, 3, 12, 8), noise(12, true))
  end)

  it("compares shape alone if either side has no disparity", function()
    check(with_dictionary({}, 6, 3, 3), { left = noise(3, false).left })
    check({ activity = st.rand({ 6, 3, 3, 3 }, 1) }, noise(3, true))
  end)

  it("agrees with a width that follows the template's size", function()
    check(with_dictionary({ scale = "size", sigma = 2 }, 5, 4, 3), noise(4, true))
  end)

  it("agrees where a mask leaves few units or many, with and without disparity", function()
    for _, share in ipairs { 0.1, 0.6 } do
      for _, options in ipairs { {}, { scale = "size" }, { weighting = "none", sigma = 2 } } do
        options.mask = st.rand({ 19, 6, 3, 3 }, 3):lt(share)
        check(with_dictionary(options, 19, 6, 3), noise(6, true))
        check(with_dictionary(options, 19, 6, 3), noise(6, false))
      end
    end
  end)

  it("counts the strongest feature at each position if the afferents are dominant", function()
    local activity = st.rand({ 7, 5, 3, 3 }, 1)
    local mask = activity:eq(activity:max(2):unsqueeze(2))
    local layer = st.S2 { activity = activity, afferents = "dominant" }
    support.assert_identical(layer.mask, mask)
    local expected = plain_s2(noise(5, false), { activity = activity, mask = mask })
    parity.assert_agrees(parity.run(layer, noise(5, false)), expected)
  end)

  it("counts as many random afferents as asked for, of which one at least is active", function()
    local activity = st.rand({ 200, 4, 3, 3 }, 1):gt(0.8)
    activity:narrow(2, 1, 1):narrow(3, 1, 1):narrow(4, 1, 1):fill(1)
    local mask = st.S2({ activity = activity, afferents = 3 }).mask:reshape(200, -1)
    support.assert_identical(mask:sum(2), st.full({ 200 }, 3))
    assert.is_true((mask * activity:reshape(200, -1)):sum(2):min() >= 1)
    assert.is_true(mask:sum(1):min() >= 5, "each unit is drawn some 17 times")
  end)

  it("takes a variance of at least 0.25", function()
    check(
      with_dictionary({ sigma = 2, disparity = st.randn({ 2, 2, 3, 3 }, 1) * 0.01 }, 2, 2, 3),
      noise(2, true)
    )
  end)

  it("gives 1 where a template was copied from, however large the disparities", function()
    for _, offset in ipairs { 0, 70, 900 } do
      local level = noise(4, true).left[1]
      local activity, disparity =
        st.tensor(level.activity), st.tensor(level.disparity) * 0.1 + offset
      level.disparity = disparity:totable()
      local function patch(array)
        return array:narrow(2, 3, 4):narrow(3, 18, 4):reshape(1, 4, 4, 4)
      end
      local result = check(
        { activity = patch(activity), disparity = patch(disparity) },
        { left = { level } }
      )
      support.assert_close(result:activity(1):get(1, 3, 18), 1)
    end
  end)

  it("ignores disparity where nothing is active", function()
    local blank = {
      spacing = 1,
      activity = st.zeros(2, 4, 5):totable(),
      disparity = st.full({ 2, 4, 5 }, 50):totable(),
    }
    local result = check(with_dictionary({}, 1, 2, 4), { left = { blank } })
    support.assert_close(result:activity(1), { { { math.exp(-2), math.exp(-2) } } })
  end)
end)
