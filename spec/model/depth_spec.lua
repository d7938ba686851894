local inputs = require "spec.support.inputs"
local parity = require "spec.support.parity"
local plain_depth = require "spec.plain.depth"
local st = require "striate"
local support = require "spec.support"

local data = inputs.pairs(2, 33, 42)
local image = st.tensor((inputs.pair(27, 38, 5)))

parity.on_each_device("depth", function()
  for _, method in ipairs { "best", "sum" } do
    it("agrees with its plain version by the method " .. method, function()
      local model = inputs.model():fit(data)
      local levels = parity.to_plain(model:forward(image).S2).left
      local expected = { plain_depth(levels, model:layer "S2", 27, 38, method) }
      support.assert_close({ model:depth(image, { method = method }) }, expected)
    end)
  end

  it("has the size of the base, and is finite for a blank image", function()
    local model = inputs.model({ Pyramid = { size = 30 } }):fit(data)
    local relief, confidence = model:depth(st.zeros(60, 90))
    assert.are.same({ { 30, 45 }, { 30, 45 } }, { relief:shape(), confidence:shape() })
    support.assert_close(relief * 0 + confidence * 0, st.zeros(30, 45))
  end)
end)

describe("depth", function()
  it("refuses a model that has no stereo dictionary", function()
    for cause, model in pairs {
      ["not fitted"] = inputs.model(),
      ["pairs"] = inputs.model():fit(data:mono()),
      ["S2"] = st.model { st.S1 {} },
    } do
      support.assert_refused(function()
        model:depth(image)
      end, cause)
    end
  end)
end)
