local inputs = require "spec.support.inputs"
local maps = require "spec.plain.maps"
local parity = require "spec.support.parity"
local st = require "striate"
local support = require "spec.support"

local check = parity.checker("Pyramid", require "spec.plain.pyramid")

parity.on_each_device("Pyramid", function()
  it("brings the shorter side to its size, whichever that is", function()
    assert.are.same(
      { 1, 20, 33 },
      check({ size = 20 }, inputs.image_map(27, 45)):activity(1):shape()
    )
    check({ size = 17, levels = 4 }, inputs.image_map(70, 38))
  end)

  it("enlarges, and stretches to an exact size", function()
    check({ size = 23, levels = 3 }, inputs.image_map(9, 14))
    check({ size = { 12, 67 }, levels = 3, step = 1.5 }, inputs.image_map(31, 20))
  end)

  it("leaves the base as it is with size=false", function()
    local image = inputs.image_map(19, 35)
    local result = check({ size = false, levels = 3, step = 2 }, image)
    support.assert_identical(result:activity(1, "right"), image.right[1].activity)
  end)

  it("resizes each colour, and one eye alone", function()
    check({ size = 11, levels = 2 }, { left = inputs.noise_map({ features = 3, { 16, 21 } }).left })
  end)

  it("shrinks and enlarges with a cubic kernel, and clips what it undershoots", function()
    check({ size = 17, levels = 4, kernel = "cubic" }, inputs.image_map(50, 38))
    local spots = { left = inputs.noise_map({ features = 2, { 9, 14 } }).left }
    assert.are.equal(0, check({ size = 23, levels = 3, kernel = "cubic" }, spots):activity(1):min())
  end)

  it("refuses to clip input that is negative itself", function()
    support.assert_refused(function()
      st.Pyramid { size = 8, kernel = "cubic" }(st.randn({ 9, 9 }, 1))
    end, "kernel = 'linear'")
  end)

  it("ends where a level would be empty", function()
    assert.are.equal(2, check({ size = false, step = 2 }, inputs.image_map(6, 40)).levels)
    assert.are.equal(1, check({ size = false }, inputs.image_map(1, 1)).levels)
  end)

  it("has the documented sizes by default", function()
    local result = st.Pyramid {}(st.zeros(8, 8))
    local sizes = maps.list(result.levels, function(level)
      return result:activity(level):shape()[3]
    end)
    assert.are.same({ 256, 214, 180, 152, 128, 106, 90, 76, 64, 52 }, sizes)
  end)
end)
