local inputs = require "spec.support.inputs"
local parity = require "spec.support.parity"
local process = require "spec.support.process"
local st = require "striate"
local support = require "spec.support"

local data = inputs.pairs(4, 27, 34)
local s1, c1 = st.S1 { size = 5, wavelength = 3, sigma = 2 }, st.C1 { size = 4, scales = 1 }

parity.on_each_device("Branch", function()
  local function encoded(layers)
    return st.model(layers):encode(data)
  end

  it("joins the vectors of its chains, and flattens one that ends in a map", function()
    local inner = st.Branch { st.C2 {}, st.Population {} }
    support.assert_close(
      encoded { s1, st.Branch { { c1, inner }, { c1 }, {} } },
      st.cat({
        encoded { s1, c1, st.C2 {} },
        encoded { s1, c1, st.Population {} },
        encoded { s1, c1 },
        encoded { s1 },
      }, 2)
    )
  end)

  it("gives the same bits in batches as one image at a time, which a Lua layer forces", function()
    local same = st.Lambda {
      function(activity)
        return activity
      end,
    }
    local d1, templates = st.D1 { range = 5 }, st.S2 { activity = st.rand({ 3, 4, 2, 2 }, 1) }
    local branch = st.Branch {
      { c1, templates, st.D2 {}, st.C2 {}, st.Normalize {} },
      { st.Branch { { st.Population {} }, { c1 } } },
    }
    support.assert_identical(encoded { s1, d1, branch }, encoded { same, s1, d1, branch })
  end)

  it("may come first", function()
    local apart = st.cat({ encoded { s1, st.C2 {} }, encoded { c1 } }, 2)
    support.assert_identical(encoded { st.Branch { { s1, st.C2 {} }, { c1 } } }, apart)
  end)

  it("refuses an image that only one of its chains cannot take", function()
    local model = st.model { c1, st.Branch { { st.C2 {} }, { s1, st.C2 {} } } }
    support.assert_refused(function()
      model:encode(st.rand({ 3, 40, 40 }, 1) - 2)
    end, "S1 (branch 2, layer 1)", "negative")
    support.assert_refused(function()
      model:encode(st.rand({ 3, 12, 12 }, 1))
    end, "S1 (branch 2, layer 1)", "does not fit")
  end)

  it("takes vectors too", function()
    local rows = st.rand({ 9, 4 }, 1):to(st.device())
    local model = st.model { st.Branch { { st.Normalize {} }, { st.PCA { dims = 2 } } } }
    local axes = st.model({ st.PCA { dims = 2 } }):fit_encode(rows)
    support.assert_close(model:fit_encode(rows), st.cat({ st.Normalize {}(rows), axes }, 2))
  end)

  it("fits each chain apart, names their stages, and is saved whole", function()
    local chain = { st.S2 { templates = 3, size = 2 }, st.C2 {} }
    local model = st.model({ s1, c1, st.Branch { chain, chain } }):fit(data)
    assert.is_false(model:layer("S2").activity:equal(model:layer("S2_2").activity))
    local rows = model:encode(data)
    support.assert_identical(model:encode(data, { stage = "C2_2" }), rows:narrow(2, 7, 6))
    local path = support.temporary_folder() .. "/branches.striate"
    st.save(path, model)
    support.assert_identical(st.load(path):encode(data), rows)
  end)

  it("says in which branch an order makes no sense", function()
    support.assert_refused(function()
      st.model { s1, st.Branch { { st.C2 {} }, { st.C2 {}, c1 } } }
    end, "C1 (branch 2, layer 2) takes a map")
    support.assert_refused(function()
      st.Branch {}
    end, "lists of layers")
  end)
end)

describe("Branch", function()
  it("counts its chains' maps when it decides to take large images singly #slow", function()
    local result = process.run {
      "--threads=2",
      "-e",
      [[
        local chain = { st.S1 { orientations = 32, size = 3 }, st.Inhibit {}, st.C2 {} }
        st.model({ st.Branch { chain } }):encode(st.ones(2, 1100, 1100))
        print(st.memory().peak)
      ]],
    }
    local one_image = 2 * 32 * 1100 ^ 2 * 4 -- the bytes of two maps
    assert.is_true(tonumber(result.output) < 1.3 * one_image, result.errors)
  end)
end)
