-- Before C2, S2 leaves out the places that cannot win. `forward` computes them all.
local inputs = require "spec.support.inputs"
local parity = require "spec.support.parity"
local st = require "striate"
local support = require "spec.support"

local function assert_finds_the_peaks(model, data)
  local rows = model:encode(data)
  for i = 1, data.size do
    support.assert_close(rows[i], model:forward(data:get(i)).C2)
  end
end

parity.on_each_device("the search for S2's peaks", function()
  local data = inputs.pairs(2, 84, 70)
  for name, changes in pairs {
    ["a few templates"] = {},
    ["several blocks of templates"] = { S2 = { templates = 37, size = 5 } },
    ["sharp tuning"] = { S2 = { sigma = 0.05, mismatch = 0 } },
    ["broad tuning"] = { S2 = { sigma = 20 } },
    ["a template of one cell"] = { S1 = { orientations = 3 }, S2 = { size = 1 } },
    ["sparse templates"] = { S2 = { size = 5, afferents = 40 } },
    ["wide matching over rows"] = { D2 = { rows = 2, window = 3, range = { -9, 40 } } },
  } do
    it("agrees with the whole map for " .. name, function()
      local model = inputs.model(changes):fit(data, { check = false })
      assert_finds_the_peaks(model, data)
      assert_finds_the_peaks(model, data:mono())
    end)
  end

  it("agrees with the whole map for sparse templates with depth, and no matching after", function()
    local s2 = st.S2 { templates = 9, size = 5, afferents = "dominant" }
    local layers = { st.S1 {}, st.D1 { range = 5 }, st.C1 { scales = 1, stride = 2 }, s2, st.C2 {} }
    assert_finds_the_peaks(st.model(layers):fit(data), data)
  end)

  it("takes the first of equal places, in a blank and in a repeating image", function()
    local stripes = (st.arange(70) % 6):gt(2) * st.ones(84, 1) * 0.5 + 0.2
    local left = st.stack { st.full({ 84, 70 }, 0.3), stripes }
    local model = inputs.model({ D2 = { threshold = 0 } }):fit(data)
    assert_finds_the_peaks(model, st.dataset.tensors(left, left:flip(3)))
  end)

  it("gives the same bits however the threads share the places", function()
    local threads = st.threads()
    finally(function()
      st.threads(threads)
    end)
    local model = inputs.model({ S2 = { templates = 20 } }):fit(data)
    st.threads(1)
    local alone = model:encode(data:select { 1 })
    for count = 2, 5 do
      st.threads(count)
      support.assert_identical(model:encode(data:select { 1 }), alone)
    end
  end)
end)

describe("the search for S2's peaks", function()
  it("misses no winner where a long, even patch makes the sums drift", function()
    local features, size, rows = 128, 16, 36
    local map = st.rand({ 1, features, rows, size }, 1) * 1e-4 + 0.37
    local scales = st.linspace(0.8, 1.2, 5):reshape(5, 1, 1, 1)
    local templates = st.rand({ 5, features, size, size }, 2) * 1e-4 + 0.37 * scales
    local model, places = st.model { st.S2 { activity = templates }, st.C2 {} }, {}
    for row = 1, rows - size + 1 do
      places[row] = map:narrow(3, row, size)
    end
    support.assert_identical(model:encode(map)[1], model:encode(st.cat(places)):max(1))
    support.assert_close(model:encode(map)[1], model:forward(map[1]).C2)
  end)
end)
