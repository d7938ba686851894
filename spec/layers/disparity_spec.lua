local inputs = require "spec.support.inputs"
local parity = require "spec.support.parity"
local plain = require "spec.plain.disparity"
local plain_s1 = require "spec.plain.s1"
local st = require "striate"
local support = require "spec.support"

local check = parity.checker("D1", plain.D1)

parity.on_each_device("D1", function()
  local noise = inputs.noise_map { features = 2, { 7, 37 }, { 5, 31 }, { 5, 16 } }

  it("agrees with its plain version on S1's responses", function()
    local responses = parity.to_engine(plain_s1(inputs.image_map(22, 81), {}))
    check({}, parity.to_plain(responses))
  end)

  for name, options in pairs {
    ["its defaults"] = {},
    ["a threshold"] = { threshold = 0.4 },
    ["no threshold"] = { threshold = 0 },
    ["a window of one unit"] = { window = 0 },
    ["a window wider than the map"] = { window = 40, range = 3 },
    ["several rows"] = { rows = 2, window = 2 },
    ["more rows than the map"] = { rows = 8, window = 1, range = 3 },
    ["a fractional range"] = { range = 2.5 },
    ["a one-sided range"] = { range = { 0, 7 } },
    ["a range without zero"] = { range = { 1, 6 } },
    ["a negative range"] = { range = { -9, -2 } },
    ["a range of one value"] = { range = { 2, 2 } },
    ["a range wider than the map"] = { range = 72 },
  } do
    it("agrees with " .. name, function()
      check(options, noise)
    end)
  end

  it("replaces the disparity that a map has, on a map one cell wide too", function()
    check({}, inputs.noise_map { features = 3, disparity = true, { 4, 9 }, { 2, 1 } })
  end)

  it("gives both eyes x_left - x_right, and inactive units 0", function()
    local result = check({}, inputs.row_map({ 0, 0, 0, 0, 1, 0 }, { 0, 1, 0, 0, 0, 0 }))
    support.assert_identical(result:disparity(1, "left"), { { { 0, 0, 0, 0, 3, 0 } } })
    support.assert_identical(result:disparity(1, "right"), { { { 0, 3, 0, 0, 0, 0 } } })
  end)

  it("settles a tie by the smallest offset, and then by the positive", function()
    local left = { 0, 0, 0, 1, 0, 0, 0 }
    local nearer = check({}, inputs.row_map(left, { 1, 0, 0, 0, 0, 1, 0 }))
    assert.are.equal(-2, nearer:disparity(1):get(1, 1, 4))
    local level = check({}, inputs.row_map(left, { 0, 0.999996, 0, 0, 0, 1, 0 }))
    support.assert_close(level:disparity(1):get(1, 1, 4), 2)
  end)

  it("gives exactly 0 for identical eyes, and leaves activity alone", function()
    local result = parity.run(st.D1 {}, { left = noise.left, right = noise.left })
    support.assert_identical(result:disparity(2, "right"), st.zeros(2, 5, 31))
    support.assert_identical(result:activity(2), noise.left[2].activity)
  end)

  it("passes one eye on", function()
    assert.is_nil(check({}, { left = noise.left }):disparity(1))
  end)
end)

parity.on_each_device("D2", function()
  it("is the same operator, with its own defaults", function()
    local input = inputs.noise_map { features = 9, spacing = 5, { 6, 19 }, { 4, 15 }, { 2, 3 } }
    parity.checker("D2", plain.D2)({}, input)
    parity.checker("D2", plain.D2)(
      { range = { -6, 22 }, window = 2, rows = 1, threshold = 0.1 },
      input
    )
  end)
end)
