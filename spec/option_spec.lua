local option = require "striate.option"
local support = require "spec.support"

describe("declared options", function()
  local declared = {
    size = option.count(11, ""),
    offset = option.integer(0, ""),
    sigma = option.number(0.5, ""),
    rectify = option.flag(true, ""),
    title = option.text(nil, ""),
    carry = option.choice({ "winner", "max", "min" }, ""),
    seed = option.seed(),
    grid = option.custom({ 1, 2 }, "", "two counts", function(value)
      return option.is_list(value, option.is_count, 2)
    end),
  }

  local function assert_refused(given, ...)
    return support.assert_refused(function()
      option.read("Probe", declared, given)
    end, "Probe", ...)
  end

  it("take their defaults, but keep a false or a zero that is given", function()
    assert.are.same({
      size = 11,
      offset = 0,
      sigma = 0,
      rectify = false,
      carry = "winner",
      seed = 1,
      grid = { 1, 2 },
    }, option.read("Probe", declared, { sigma = 0, rectify = false }))
  end)

  it("share no table with the caller or with the default", function()
    local grid = { 3, 4 }
    local values = option.read("Probe", declared, { grid = grid })
    grid[1] = 9
    assert.are.same({ 3, 4 }, values.grid)
    option.read("Probe", declared).grid[1] = 9
    assert.are.same({ 1, 2 }, option.read("Probe", declared).grid)
  end)

  it("are listed in the order of their declaration", function()
    local names = { "size", "offset", "sigma", "rectify", "title", "carry", "seed", "grid" }
    assert.are.same(names, option.names(declared))
  end)

  it("answer an unknown name with the nearest, or else with all", function()
    assert_refused({ sigam = 1 }, "'sigam'", "did you mean 'sigma'?")
    assert_refused({ SIZE = 1 }, "did you mean 'size'?")
    assert_refused({ ["%d wavelength"] = 1 }, "'%d wavelength'", "size, offset, sigma")
  end)

  it("refuse a value of the wrong kind, and offer the default", function()
    for name, values in pairs {
      size = { 0, 1.5, "11", 2 ^ 31, {} },
      offset = { 0.5, -2 ^ 31 - 1, math.huge },
      sigma = { 0 / 0, math.huge, -math.huge, "1", false },
      rectify = { 0, "false" },
      seed = { -1, 0.5, 2 ^ 54 },
      grid = { { 1 }, { 1, 2, 3 }, { 1, 0 }, { 1, 2, x = 3 }, { [2] = 1, [3] = 1 }, 2 },
    } do
      for _, value in ipairs(values) do
        assert_refused({ [name] = value }, name .. " must be", "try " .. name .. " = ")
      end
    end
    assert_refused({ carry = "mean" }, "'winner', 'max' or 'min'", "not 'mean'")
  end)

  it("refuse what is not a table of names", function()
    assert_refused(11, "table of options", "11")
    assert_refused({ 11 }, "by name")
  end)
end)
