local st = require "striate"
local support = require "spec.support"

local assert_refused = support.assert_refused

describe("ICA in a model", function()
  local leaves = st.stimuli.leaves { count = 4 }:cache()
  local pyramid = st.Pyramid { size = 64, levels = 1 }

  local function fitted(layers, data)
    layers[#layers + 1] = st.Population {}
    return st.model(layers):fit(data or leaves):layer "ICA"
  end

  local function small_ica()
    return st.ICA { filters = 16, size = 5, patches = 6000 }
  end

  local function in_colour()
    local planes = {}
    for i = 1, 15 do
      planes[i] = leaves:get(i):reshape(1, 128, 128)
    end
    return st.cat(planes, 1):reshape(5, 3, 128, 128)
  end

  for name, case in pairs {
    ["grey images"] = { features = 1, pyramid, small_ica() },
    ["Contrast"] = { features = 1, pyramid, st.Contrast {}, small_ica() },
    ["C1"] = {
      features = 4,
      st.Pyramid { size = 128, levels = 2 },
      st.S1 {},
      st.C1 {},
      small_ica(),
    },
    ["colour images"] = { features = 3, data = in_colour, pyramid, small_ica() },
  } do
    it("converges on patches of " .. name, function()
      local layer = fitted({ unpack(case) }, case.data and case.data())
      assert.is_true(layer.report.converged)
      assert.is_true(layer.report.log_cosh < 0.36) -- a Gaussian has 0.375
      assert.same({ 16, case.features, 5, 5 }, layer.weights:shape())
      assert.same({ 16, case.features, 5, 5 }, layer.basis:shape())
    end)
  end

  it("names itself when it does not converge", function()
    local warnings = support.warnings(function()
      fitted { st.ICA { filters = 16, size = 5, patches = 2000, max_passes = 2 } }
    end)
    support.assert_mentions(warnings, "warning", "ICA", "did not converge in 2 passes")
  end)

  it("stops within a second of Ctrl-C", function()
    local result, seconds = support.interrupt(
      "data = st.rand({ 2, 32, 32 }, 1)",
      "st.model{ st.ICA{ filters = 32, size = 6, patches = 5000, iterations = 1e9 } }:fit(data)"
    )
    support.assert_mentions(result.errors, "interrupted")
    assert.is_true(seconds < 1)
  end)

  it("takes ready-made weights, which fitting leaves alone", function()
    local weights = st.randn({ 3, 1, 4, 4 }, 1)
    local layer = fitted { st.ICA { weights = weights } }
    assert.same({ 3, 4 }, { layer.filters, layer.size })
    support.assert_identical(layer.weights, weights)
  end)

  it("refuses patches of too low a rank, and says how many filters would do", function()
    local stripes = st.rand({ 4, 1, 32 }, 1) + st.zeros(32, 1)
    assert_refused(function()
      st.model({ small_ica() }):fit(stripes)
    end, "ICA", "rank", "filters <= 4")
    local layer =
      fitted({ st.ICA { filters = 4, size = 5, patches = 500, iterations = 1 } }, stripes)
    assert.is_true(layer.weights:isfinite():all())
  end)

  it("refuses blank images, even with the rounding that resizing leaves", function()
    local blank = st.rand({ 4, 1, 1 }, 1) + st.zeros(90, 90)
    assert_refused(function()
      st.model({ pyramid, small_ica() }):fit(blank)
    end, "ICA", "blank")
  end)

  it("refuses as many filters as a patch has values", function()
    assert_refused(function()
      st.model({ st.ICA { filters = 25, size = 5, patches = 500 } }):fit(leaves)
    end, "ICA", "filters <= 24")
  end)

  for words, options in pairs {
    ["patches > 384"] = { patches = 384 },
    ["tolerance = 1e-4"] = { tolerance = 0 },
    ["iterations must be"] = { iterations = 0 },
    ["not 3 x 4 x 4"] = { weights = st.ones(3, 4, 4) },
    ["the weights have 3"] = { weights = st.ones(3, 1, 4, 4), filters = 5 },
  } do
    it(("refuses bad options with %q"):format(words), function()
      assert_refused(function()
        st.ICA(options)
      end, "ICA", words)
    end)
  end
end)
