local inputs = require "spec.support.inputs"
local kmeans = require "striate.layers.s2.kmeans"
local parity = require "spec.support.parity"
local st = require "striate"
local support = require "spec.support"

parity.on_each_device("a dictionary by k-means", function(device)
  it("finds the means of separate clusters, and averages relief apart from distance", function()
    local centres, reliefs = st.rand({ 3, 2, 2, 2 }, 1) + 1, st.randn({ 3, 2, 2, 2 }, 2)
    local noise = 0.01 * st.randn({ 3, 2, 2, 2 }, 3)
    local patches = st.cat({ centres + noise, centres - noise, centres }, 1)
    local disparities = st.cat({ reliefs + 8, reliefs - 2, reliefs }, 1)
    local activity, disparity, typical = kmeans(patches:to(device), disparities:to(device), 3)
    support.assert_close(activity, centres)
    support.assert_close(disparity, reliefs + 2, 0.05)
    assert.same({ 7, 8, 9 }, typical)
  end)

  it("matches new images better than as many copied patches", function()
    local function mean_response(learn)
      local model = inputs.model { S2 = { learn = learn, templates = 8 } }
      model:fit(inputs.pairs(6, 31, 46):mono())
      local total = 0
      for _, map in model:maps(inputs.pairs(4, 31, 46, 2):mono(), { stage = "S2" }) do
        total = total + map:activity(1):max(1):mean()
      end
      return total
    end
    assert.is_true(mean_response "kmeans" > mean_response "sample")
  end)

  it("refuses patches that are too few, or have no use", function()
    support.assert_refused(function()
      st.S2 { learn = "kmeans", templates = 9, patches = 8 }
    end, "too few")
    support.assert_refused(function()
      st.S2 { patches = 100 }
    end, "learn = 'kmeans'")
  end)

  it("is refused beside ready-made templates, but loads with those that it learned", function()
    support.assert_refused(function()
      st.S2 { learn = "kmeans", activity = st.ones(2, 1, 2, 2) }
    end, "never fitted")
    local images, path = st.rand({ 2, 9, 9 }, 1), support.temporary_folder() .. "/model.striate"
    st.save(path, st.model({ st.S2 { learn = "kmeans", templates = 2 } }):fit(images))
    assert.equal("kmeans", st.load(path):layer("S2").learn)
  end)
end)
