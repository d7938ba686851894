local inputs = require "spec.support.inputs"
local maps = require "spec.plain.maps"
local native = require "striate.native"
local parity = require "spec.support.parity"
local st = require "striate"
local support = require "spec.support"

local data = inputs.pairs(3, 33, 42)

parity.on_each_device("a sampled dictionary", function()
  local function dictionary(options, seed, images)
    return inputs.model({ S2 = options }):fit(images or data, { seed = seed }):layer "S2"
  end

  it("copies the patches that its sources name, from all images, eyes and levels", function()
    local model = inputs.model({ S2 = { templates = 40 } }):fit(data)
    local s2, seen = model:layer "S2", {}
    assert.are.same({ 40, 4, 3, 3 }, s2.activity:shape())
    local pooled = maps.list(data.size, function(i)
      return model:forward(data:get(i)).C1
    end)
    for k, source in ipairs(s2.source) do
      for _, array in ipairs { "activity", "disparity" } do
        local map = pooled[source.image]
        local whole = map[array](map, source.level, source.eye)
        support.assert_close(
          s2[array][k],
          whole:narrow(2, source.row, 3):narrow(3, source.column, 3)
        )
      end
      seen["image " .. source.image], seen[source.eye], seen["level " .. source.level] = 1, 1, 1
    end
    local all = {
      ["image 1"] = 1,
      ["image 2"] = 1,
      ["image 3"] = 1,
      left = 1,
      right = 1,
      ["level 1"] = 1,
      ["level 2"] = 1,
    }
    assert.are.same(all, seen)
  end)

  it("follows from the seed, which is 1 by default", function()
    assert.are.same(dictionary({}, 1).source, dictionary({}).source)
    assert.are_not.same(dictionary({}, 1).source, dictionary({}, 2).source)
  end)

  it("has a quarter of each template's positions above the threshold", function()
    local scores = st.zeros(1, 12, 12)
    scores:narrow(2, 2, 2):narrow(3, 2, 2):fill(0.5)
    scores:narrow(2, 9, 2):narrow(3, 9, 2):fill(0.5)
    scores:set(1, 10, 10, 0.2)
    local s2 = st.model({ st.S2 { templates = 12, threshold = 0.3 } }):fit(scores):layer "S2"
    support.assert_identical(s2.activity:reshape(12, 16):sum(2), st.full({ 12 }, 2))
  end)

  it("has no disparity when it comes from one eye", function()
    assert.is_nil(dictionary({}, 1, data:mono()).disparity)
  end)
end)

describe("fit", function()
  it("fits afresh each time", function()
    local other = inputs.pairs(2, 33, 42, 2)
    local twice = inputs.model():fit(other:mono()):fit(data)
    support.assert_identical(twice:encode(data), inputs.model():fit(data):encode(data))
  end)

  it("leaves a dictionary that was given as it is", function()
    local given = st.rand({ 2, 4, 3, 3 }, 1)
    local model = st.model { st.S1 {}, st.S2 { activity = given }, st.C2 {} }
    local before = model:encode(data)
    support.assert_identical(model:fit(data):encode(data), before)
  end)

  it("leaves the model as it was when a later layer fails", function()
    local first, second = st.S2 { templates = 2, size = 3 }, st.S2 { templates = 2, size = 12 }
    local model = st.model({ st.S1 {}, first, second, st.C2 {} }):fit(data)
    local before = model:encode(data)
    support.assert_refused(function()
      model:fit(inputs.pairs(2, 20, 20):mono())
    end, "S2_2")
    support.assert_identical(model:encode(data), before)
    assert.are.equal(2, model.eyes)
  end)

  it("leaves the model as it was, at whichever call of the engine Ctrl-C comes", function()
    local model = inputs.model():fit(data)
    local before, call = model:encode(data), native.call
    finally(function()
      native.call = call
    end)
    local function fit_until(last_call)
      local calls = 0
      native.call = function(...)
        calls = calls + 1
        if calls == last_call then
          native.C.st_interrupt()
        end
        return call(...)
      end
      local finished, message = pcall(model.fit, model, data, { seed = 2 })
      native.call = call
      assert.are.equal(calls < last_call, finished)
      return finished, message
    end
    for last_call = 1, math.huge do
      local finished, message = fit_until(last_call)
      if finished then
        assert.is_true(last_call > 1)
        break
      end
      support.assert_mentions(message, "interrupted")
      support.assert_identical(model:encode(data), before)
    end
  end)
end)

describe("Ctrl-C", function()
  local prepare = [[
    pairs_to_fit = st.stimuli.solids{ task = "shape", count = 5000 }
    model = st.presets.stereo{}:fit(pairs_to_fit:select{ 1, 2 })]]

  for name, work in pairs {
    encode = "model:encode(pairs_to_fit)",
    fit = "st.presets.stereo{ templates = 50000 }:fit(pairs_to_fit)",
  } do
    it("stops " .. name .. " within a second, and the script goes on", function()
      local result, seconds =
        support.interrupt(prepare, ("print(pcall(function() %s end))"):format(work))
      assert.are.equal(0, result.status)
      assert.matches("false\t.*interrupted\n$", result.output)
      assert.is_true(seconds < 1, seconds .. " s")
    end)
  end
end)
