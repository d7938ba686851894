---Layers that users write: Lambda and st.layer.define.
local inputs = require "spec.support.inputs"
local parity = require "spec.support.parity"
local st = require "striate"
local support = require "spec.support"

local data = inputs.pairs(3, 21, 26)
local s1 = st.S1 { size = 5, wavelength = 3, sigma = 2 }

local Centre = st.layer.define {
  name = "Centre",
  options = { gain = 1 },
  fit = function(_, input)
    local total = 0
    for _, map in input:maps() do
      total = total + map:activity(1):mean()
    end
    return { mean = total / data.size, patches = input:sample { count = 7, size = 2 } }
  end,
  forward = function(self, map)
    return map:transform(function(activity)
      return self.gain * (activity - self.mean)
    end)
  end,
}

---Asserts that encoding fails, and names the layer and a line of `work`.
local function assert_blamed(layer, work, ...)
  local succeeded, message = pcall(function()
    st.model({ s1, layer }):fit_encode(data)
  end)
  assert.is_false(succeeded)
  local definition = debug.getinfo(work, "S")
  local line = tonumber(message:match "custom_spec%.lua:(%d+):")
  assert.is_true(line >= definition.linedefined and line <= definition.lastlinedefined, message)
  support.assert_mentions(message, layer.name .. " (layer 2)", ...)
end

parity.on_each_device("Lambda", function()
  it("changes each eye and level, between layers of the engine", function()
    local double = st.Lambda(function(activity)
      return 2 * activity
    end)
    local expected = 2 * st.model({ s1, st.C2 {} }):encode(data)
    support.assert_identical(st.model({ s1, double, st.C2 {} }):encode(data), expected)
  end)

  it("cannot spoil the map that another branch reads", function()
    local erase = st.Lambda(function(activity)
      return activity:fill(0)
    end)
    local rows = st.model({ s1, st.Branch { { erase, st.C2 {} }, { st.C2 {} } } }):encode(data)
    support.assert_identical(rows:narrow(2, 9, 8), st.model({ s1, st.C2 {} }):encode(data))
  end)

  for words, work in pairs {
    ["no such luck"] = function()
      error "no such luck"
    end,
    ["not finite"] = function(activity)
      return activity / 0
    end,
    ["nil"] = function() end,
  } do
    it("is blamed by name and line for: " .. words, function()
      assert_blamed(st.Lambda { work, name = "Mine" }, work, words)
    end)
  end

  it("is not saved, as a file holds no code", function()
    local model = st.model { st.Lambda(print) }
    support.assert_refused(function()
      st.save(support.temporary_folder() .. "/lambda.striate", model)
    end, "Lambda", "layer.define")
  end)
end)

parity.on_each_device("a defined layer", function()
  it("learns from the maps before it, and is saved with its options", function()
    local model = st.model({ s1, Centre { gain = 3 } }):fit(data:mono())
    local before = st.model({ s1 }):encode(data:mono())
    local rows = model:encode(data:mono())
    support.assert_close(rows, 3 * (before - before:mean()))
    assert.same({ 7, 4, 2, 2 }, model:layer("Centre").patches:shape())
    local path = support.temporary_folder() .. "/centre.striate"
    st.save(path, model)
    support.assert_identical(st.load(path):encode(data:mono()), rows)

    local elsewhere = support.run { "-e", ("st.load %q"):format(path) }
    support.assert_mentions(elsewhere.errors, "Centre", "layer.define")
  end)

  it("keeps what it learned once it is frozen", function()
    local learned = st.model({ s1, Centre {} }):fit(data):layer "Centre"
    local others = inputs.pairs(3, 21, 26, 2)
    assert.equal(learned.mean, st.model({ s1, learned:frozen() }):fit(others):layer("Centre").mean)
    assert.not_equal(learned.mean, st.model({ s1, learned }):fit(others):layer("Centre").mean)
  end)

  it("may give vectors, or take them", function()
    local function mean(_, map)
      return map:activity(1):reshape(map.features, -1):mean(2)
    end
    local function negative(_, rows)
      return -rows
    end
    local Mean = st.layer.define { name = "Mean", output = "vector", forward = mean }
    local Negative = st.layer.define { name = "Negative", input = "vector", forward = negative }
    local expected = st.model({ s1 }):encode(data:mono()):reshape(3, 4, -1):mean(3)
    support.assert_close(st.model({ s1, Mean {}, Negative {} }):encode(data:mono()), -expected)
  end)

  local function first_row(_, input)
    return st.is_tensor(input) and input[1] or input:activity(1)
  end
  for words, definition in pairs {
    ["must return a map"] = { forward = first_row },
    ["must return a vector"] = { forward = first_row, output = "vector" },
    ["must return 3 x D rows"] = { forward = first_row, input = "vector" },
    ["fit must return a table"] = { forward = first_row, fit = function() end },
    ["keeps only"] = {
      forward = first_row,
      fit = function()
        return { work = print }
      end,
    },
  } do
    it("is blamed by name and line for: " .. words, function()
      definition.name = "Faulty"
      assert_blamed(st.layer.define(definition) {}, definition.fit or definition.forward, words)
    end)
  end
end)

describe("a definition", function()
  it("has its options checked like any layer's", function()
    support.assert_refused(function()
      Centre { gian = 2 }
    end, "gian", "gain")
    support.assert_refused(function()
      Centre { gain = "high" }
    end, "gain", "number")
  end)

  it("cannot make a map of vectors, or one of levels that have no place", function()
    support.assert_refused(function()
      st.layer.define { name = "Mine", input = "vector", output = "map", forward = print }
    end, "cannot give a map")
    support.assert_refused(function()
      st.map { left = { { activity = st.ones(1, 4, 4) }, { activity = st.ones(1, 2, 2) } } }
    end, "level 1 needs a spacing")
  end)

  it("cannot take a name that is Striate's", function()
    support.assert_refused(function()
      st.layer.define { name = "C1", forward = print }
    end, "Striate has its own C1")
    support.assert_refused(function()
      st.layer.define { name = "Mine", options = { label = 1 }, forward = print }
    end, "an option cannot be named")
  end)
end)
