local plain = require "spec.plain.tensor"
local st = require "striate"
local support = require "spec.support"

local assert_close, assert_identical = support.assert_close, support.assert_identical
local assert_refused = support.assert_refused

local PLAIN = { sum = plain.sum }

local function squares_about(line, centre)
  local total = 0
  for _, value in ipairs(line) do
    total = total + (value - centre) ^ 2
  end
  return total
end

function PLAIN.mean(line)
  return plain.sum(line) / #line
end

function PLAIN.norm(line)
  return math.sqrt(squares_about(line, 0))
end

function PLAIN.var(line)
  return squares_about(line, PLAIN.mean(line)) / (#line - 1)
end

function PLAIN.std(line)
  return math.sqrt(PLAIN.var(line))
end

for name, sign in pairs { min = -1, max = 1 } do
  PLAIN["arg" .. name] = function(line)
    local best = 1
    for i, value in ipairs(line) do
      best = sign * value > sign * line[best] and i or best
    end
    return best
  end
  PLAIN[name] = function(line)
    return line[PLAIN["arg" .. name](line)]
  end
end

local ONE_ROUNDING = { absolute = 1e-12, relative = 1e-7 }

for _, device in ipairs(st.devices()) do
  -- Shapes and dimensions: short and long lines, alone, in several pieces and in several bundles.
  local cases = {}
  for i, case in ipairs {
    { { 3, 5, 7 }, 1 },
    { { 3, 5, 7 }, 2 },
    { { 3, 5, 7 }, 3 },
    { { 4, 131 }, 2 },
    { { 2, 40000 }, 2 },
    { { 2, 150, 260 }, 2 },
    { { 2, 1030 }, 1 },
  } do
    local values = ((st.randn(case[1], i) * 4):round() / 4):to(device) -- with many ties
    cases[i] = { values = values, lists = values:totable(), dim = case[2] }
  end

  describe("tensor reductions on " .. device, function()
    for name, summarise in pairs(PLAIN) do
      it("give " .. name .. " along a dimension and of all values", function()
        for _, case in ipairs(cases) do
          local values, expected = case.values, plain.along(case.lists, case.dim, summarise)
          assert_close(values[name](values, case.dim), expected, ONE_ROUNDING)
        end
        local view = cases[5].values:transpose()
        assert_close(view[name](view), summarise(view:flatten():totable()), { relative = 1e-11 })
      end)
    end

    it("can keep the dimension", function()
      local a = st.tensor({ { 1, 3 }, { 6, 2 } }):to(device)
      assert_identical(a - a:mean(-1, { keep = true }), { { -1, 1 }, { 2, -2 } })
      assert_identical(a:argmax(1, { keep = true }), { { 2, 1 } })
    end)

    it("keep their accuracy far from zero", function()
      local a = (st.arange(1000) % 2 + 1e7):to(device)
      assert.equal(1e10 + 500, a:sum())
      assert_close(a:var(), 250 / 999, 1e-12)
    end)

    it("take the first NaN for the extreme", function()
      for _, length in ipairs { 5, 100 } do
        local rows = st.randn({ 2, length }, 1):set(2, 3, 0 / 0):set(2, length, 0 / 0):to(device)
        for dim, a in ipairs { rows:transpose(), rows } do
          assert_identical({ a:max(dim):isnan(), a:min(dim):isnan() }, { { 0, 1 }, { 0, 1 } })
          assert_identical({ a:argmax(dim)[2], a:argmin(dim)[2] }, { 3, 3 })
          assert_identical(a:median(dim):isnan(), { 0, 1 })
        end
      end
    end)

    it("find the first of values that are all infinite", function()
      local a = st.full({ 2, 40 }, -math.huge):to(device)
      assert_identical({ a:max(), a:argmax(), a:argmax(1):max() }, { -math.huge, 1, 1 })
    end)

    it("give medians", function()
      local a = st.tensor({ { 9, 1, 4 }, { 2, 8, 3 } }):to(device)
      assert_identical(
        { a:median(), a:median(1), a:median(2) },
        { 3.5, { 5.5, 4.5, 3.5 }, { 4, 3 } }
      )
    end)

    it("answer any, all and equal", function()
      local a = st.tensor({ 0, 2, math.huge }):to(device)
      assert.same({ true, false }, { a:any(), a:all() })
      assert.same({ false, true }, { a:lt(0):any(), a:ge(0):all() })
      assert.is_true(a:equal(a:to "cpu"))
      assert.is_true(a:equal(a + 0.5, 0.5))
      assert.is_false(a:equal(a + 0.5, 0.4))
      assert.is_false(a:equal(a + 0.5))
      assert.is_false(a:equal(a:reshape(1, 3)))
    end)

    it("sum nothing to 0", function()
      local empty = st.zeros(2, 0):to(device)
      assert_identical({ empty:sum(), empty:sum(2), empty:max(1) }, { 0, { 0, 0 }, {} })
    end)
  end)
end

describe("tensor reductions", function()
  it("give the same bits with any number of threads", function()
    local a, threads = st.randn({ 300000 }, 1):exp() ^ 9, st.threads()
    finally(function()
      st.threads(threads)
    end)
    st.threads(1)
    local alone = a:sum()
    st.threads(3)
    assert.equal(alone, a:sum())
  end)

  it("count past what a float holds, or refuse to", function()
    local length = 2 ^ 24 + 1
    local a = st.ones(length):set(length, 3)
    assert.same({ length + 2, length }, { a:sum(), a:argmax() })
    assert_refused(function()
      a:argmax(1)
    end, "indices up to 16777216")
  end)

  it("refuse what has no answer", function()
    assert_refused(function()
      st.zeros(0):max()
    end, "no values")
    assert_refused(function()
      st.zeros(2, 0):mean(2)
    end, "no values")
    assert_refused(function()
      st.zeros(1):std()
    end, "at least 2 values")
    assert_refused(function()
      st.zeros(2, 3):sum(3)
    end, "no dimension 3", "use 1 to 2")
  end)
end)
