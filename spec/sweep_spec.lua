local inputs = require "spec.support.inputs"
local parity = require "spec.support.parity"
local st = require "striate"
local support = require "spec.support"

local data, training = inputs.pairs(6, 27, 34), inputs.pairs(5, 27, 34, 2)
local s1, c1 = st.S1 { size = 5, wavelength = 3, sigma = 2 }, st.C1 { size = 4, scales = 1 }

local function size_of(rows)
  return rows:abs():mean()
end

parity.on_each_device("a sweep", function()
  it("scores each combination as a model of its own would, best first", function()
    local results = st.sweep {
      s1,
      { {}, st.D1 { range = 5 } },
      c1,
      st.variants(st.S2, { templates = { 2, 3 }, size = 2 }),
      { st.C2 {}, { st.Population {}, st.Standardize {} }, {} },
      data = data,
      fit = training,
      score = size_of,
      seed = 7,
    }
    assert.same({ 12, 0 }, { #results, #results.refused })
    for i, entry in ipairs(results) do
      local rows = st.model(entry.layers):fit(training, { seed = 7 }):encode(data)
      support.assert_close(entry.score, size_of(rows))
      support.assert_close(entry.model:encode(data), rows)
      assert.is_true(entry.seconds > 0 and entry.score <= results[math.max(i - 1, 1)].score)
    end
    support.assert_mentions(tostring(results), "D1{range=5} | S2{templates=3, size=2} | C2")
  end)

  it("computes a shared start once for each image", function()
    local calls = 0
    local count = st.Lambda(function(activity)
      calls = calls + 1
      return activity
    end)
    local readouts = { st.C2 {}, st.Population {} }
    st.sweep { count, { s1, c1 }, readouts, data = data:mono(), score = size_of }
    assert.equal(data.size + 1, calls) -- the first is also run to find the sizes of the rows
  end)

  it("lists what it cannot run, with the reason, and goes on", function()
    local results = st.sweep {
      s1,
      { { st.C2 {}, c1 }, st.C1 { size = 40, scales = 1 }, c1 },
      data = data,
      score = size_of,
    }
    assert.equal(1, #results)
    support.assert_mentions(results.refused[1].reason, "takes a map")
    support.assert_mentions(results.refused[2].reason, "40")
  end)

  it("scores the data itself for an empty chain, and numbers choices that read alike", function()
    local rows = st.rand({ 5, 3 }, 1)
    local results = st.sweep { { {}, st.Log {}, st.Log {} }, data = rows, score = size_of }
    assert.same({ "Log #2", "Log #3", "-" }, { results[1].name, results[2].name, results[3].name })
    support.assert_close(results[3].score, size_of(rows))
    local pixels = st.sweep { { {} }, data = data:mono():select { 1 }, score = size_of }
    support.assert_close(pixels[1].score, size_of(data:get(1)))
  end)

  it("classifies by default, and takes rows as well as images", function()
    local labels, rows = {}, st.randn({ 40, 3 }, 1)
    for i = 1, 40 do
      labels[i] = i % 2 == 0 and "even" or "odd"
      rows[i]:copy(rows[i] + i % 2 * 10)
    end
    local results =
      st.sweep { { {}, st.Standardize {} }, st.PCA { dims = 1 }, data = rows, labels = labels }
    assert.same({ 1, 1 }, { results[1].score, results[2].score })
  end)
end)

describe("a sweep is refused", function()
  it("if nothing can be run", function()
    support.assert_refused(function()
      st.sweep { st.C2 {}, c1, data = data, score = size_of }
    end, "no combination could be run", "takes a map")
  end)

  it("if it has nothing to score by, or an item that is no layer", function()
    support.assert_refused(function()
      st.sweep { c1, data = data }
    end, "no labels")
    support.assert_refused(function()
      st.sweep { s1, "C1", data = data, score = size_of }
    end, "item 2 of the sweep")
  end)
end)
