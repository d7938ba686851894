local inputs = require "spec.support.inputs"
local maps = require "spec.plain.maps"
local parity = require "spec.support.parity"
local pooling = require "spec.plain.pooling"
local st = require "striate"
local support = require "spec.support"

local data = inputs.pairs(3, 33, 42)

local function names_of(model)
  return maps.list(#model.layers, function(i)
    return model.layers[i].name
  end)
end

describe("a layer taken from a model", function()
  local model = st.model { st.D1 { range = 30 }, st.D2 {}, st.C2 {} }

  local function after_a_new_range(old)
    return st.model { st.D1 { range = 3 }, old:layer "D2", old:layer "C2" }
  end

  it("inherits afresh what was left out, also after it was saved", function()
    local path = support.temporary_folder() .. "/model.striate"
    st.save(path, model)
    for _, old in ipairs { model, st.load(path) } do
      local new = after_a_new_range(old)
      assert.equal(3, new:layer("D2").range)
      support.assert_close(new:layer("C2").gain, 0.1, 1e-12)
    end
  end)

  it("keeps what was given, and what nothing hands down", function()
    local new = after_a_new_range(st.model { st.D2 { range = 10 }, st.C2 { gain = 0.03 } })
    assert.same({ 10, 0.03 }, { new:layer("D2").range, new:layer("C2").gain })
    assert.equal(30, st.model({ model:layer "D2" }):layer("D2").range)
    assert.equal(model:layer("C2").gain, st.model({ model:layer "C2" }):layer("C2").gain)
  end)
end)

describe("a model", function()
  it("names layers after their constructors, unless they have a name", function()
    local model =
      st.model { st.S1 {}, st.C1 { scales = 1 }, st.C1 { scales = 1 }, st.C2 { name = "top" } }
    assert.are.same({ "S1", "C1", "C1_2", "top" }, names_of(model))
    assert.are.equal(1, model:layer("C1_2").scales)
  end)

  it("prints each layer with its options", function()
    support.assert_mentions(
      tostring(inputs.model()),
      "Pyramid",
      "levels=3",
      "S2",
      "templates=5",
      "C2"
    )
  end)

  it("copies its layers, so that fitting one model leaves another alone", function()
    local layers = { st.S1 {}, st.S2 { templates = 2 }, st.C2 {} }
    local first, second = st.model(layers), st.model(layers)
    local before = first:fit(data, { seed = 1 }):encode(data)
    second:fit(data, { seed = 2 })
    support.assert_identical(first:encode(data), before)
    assert.is_nil(layers[2].activity)
  end)

  it("gives D2 the range of D1, and C2 a gain to suit it", function()
    local model = inputs.model { D1 = { range = { -2, 15 } } }
    local stages = model:fit(data):forward(data:get(1))
    local matched =
      require("spec.plain.disparity").D2(parity.to_plain(stages.S2), { range = { -2, 15 } })
    parity.assert_agrees(stages.D2, matched)
    parity.assert_agrees(stages.C2, pooling.C2(parity.to_plain(stages.D2), { gain = 0.3 / 15 }))
  end)

  it("flattens a map ahead of a vector layer", function()
    local rows = st.model({ st.S1 {} }):encode(data)
    support.assert_close(
      st.model({ st.S1 {}, st.Normalize {} }):encode(data),
      st.Normalize {}(rows)
    )
  end)

  it("takes a tensor of images as a dataset", function()
    local images = st.rand({ 2, 12, 15 }, 1)
    local model = st.model { st.S1 {}, st.C2 {} }
    support.assert_identical(model:encode(images), model:encode(st.dataset.tensors(images)))
  end)

  it("gives from fit_encode what fit and encode give", function()
    local rows = inputs.model():fit_encode(data, { seed = 4 })
    support.assert_identical(rows, inputs.model():fit(data, { seed = 4 }):encode(data))
  end)

  it("never overwrites a result that it has given", function()
    local model = inputs.model():fit(data)
    local rows, stages = model:encode(data), model:forward(data:get(1))
    local kept = { rows:totable(), stages.C1:disparity(1):totable() }
    model:encode(inputs.pairs(3, 33, 42, 2))
    model:forward(data:get(2))
    support.assert_identical({ rows, stages.C1:disparity(1) }, kept)
  end)
end)

describe("the stereo preset", function()
  it("is the paper's chain, unfitted", function()
    local model = st.presets.stereo { range = 20, templates = 7 }
    assert.are.same({ "Pyramid", "S1", "D1", "C1", "S2", "D2", "C2" }, names_of(model))
    assert.are.same({ 20, 7 }, { model:layer("D1").range, model:layer("S2").templates })
    assert.is_nil(model:layer("S2").activity)
  end)

  it("reads every rule literally with paper=true", function()
    local model = st.presets.stereo { paper = true }
    local s2 = model:layer "S2"
    assert.are.same({ "none", 0, 0, 1 }, { s2.weighting, s2.relative, s2.mismatch, s2.variance })
    assert.are.same({ "max", "max" }, { model:layer("C1").carry, model:layer("C2").carry })
  end)
end)

describe("a model's layers", function()
  local images = inputs.pairs(2, 31, 46)

  it("are copies, so an edit reaches only a model that is built after it", function()
    local model = inputs.model():fit(images)
    local rows, path = model:encode(images), support.temporary_folder() .. "/model.striate"
    local layers = model.layers
    layers[5].activity[1]:fill(0.5)
    model:layer("S2").activity[2]:fill(0.5)
    local edited = st.model(layers)
    local edited_rows = edited:encode(images)
    assert.is_false(edited_rows:equal(rows))
    layers[5].activity:fill(0.1)
    for kept, expected in pairs { [model] = rows, [edited] = edited_rows } do
      st.save(path, kept)
      support.assert_identical(st.load(path):encode(images), expected)
    end
  end)

  it("follow a fit, though they were read before it", function()
    local model = inputs.model()
    assert.is_nil(model.layers[5].activity)
    support.assert_identical(model:fit(images).layers[5].activity, model:layer("S2").activity)
  end)

  it("come in one list", function()
    support.assert_refused(function()
      st.model({ st.Pyramid {} }, st.S1 {})
    end, "one list")
  end)
end)
