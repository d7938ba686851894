local inputs = require "spec.support.inputs"
local maps = require "spec.plain.maps"
local parity = require "spec.support.parity"
local plain_population = require "spec.plain.population"
local st = require "striate"
local support = require "spec.support"

local function check(options, input)
  local code = parity.run(st.Population(options), input)
  support.assert_close(code, plain_population(input, options), { absolute = 0, relative = 1e-5 })
  return code
end

parity.on_each_device("Population", function()
  it("gives each feature's share of the activity", function()
    local level = { spacing = 1, activity = { { { 1, 2 } }, { { 0, 9 } } } }
    support.assert_close(check({}, { left = { level } }), { 0.25, 0.75 })
  end)

  it("goes by eye, level, grid, row, column and feature", function()
    local input = inputs.noise_map { features = 5, disparity = true, { 13, 71 }, { 7, 32 } }
    local code = check({ grid = { { 1, 1 }, { 4, 1 }, { 2, 3 } } }, input)
    assert.are.same({ 2 * 2 * 11 * 5 }, code:shape())
  end)

  it("takes regions of one cell, and many features", function()
    check({ grid = { { 2, 3 } } }, inputs.noise_map { features = 150, { 2, 3 } })
  end)

  it("shares a blank region equally, and only that", function()
    local activity = maps.volume(2, 3, 4, function(f, y)
      return f == 1 and ({ 0, 1.9e-4, 2.1e-4 })[y] or 0
    end)
    local code = check({ grid = { { 3, 1 } } }, { left = { { spacing = 1, activity = activity } } })
    support.assert_identical(code, { 0.5, 0.5, 0.5, 0.5, 1, 0 })
  end)

  it("refuses negative activity", function()
    support.assert_refused(function()
      st.Population {}(st.tensor { { 1, -1 } })
    end, "Population", "negative")
  end)
end)

describe("Population", function()
  it("refuses a grid that is finer than its smallest level", function()
    local input = parity.to_engine(inputs.noise_map { features = 1, { 9, 9 }, { 3, 5 } })
    support.assert_refused(function()
      st.Population { grid = { { 1, 1 }, { 4, 1 } } }(input)
    end, "Population", "grid {4, 1}", "at most {3, 5}")
  end)

  it("refuses what is not a list of grids", function()
    for _, grid in ipairs { {}, { 2, 2 }, { { 2 } }, { { 0, 1 } }, { { 1e9, 1e9 } } } do
      support.assert_refused(function()
        st.Population { grid = grid }
      end, "Population", "try grid =")
    end
  end)
end)
