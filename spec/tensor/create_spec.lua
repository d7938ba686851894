local st = require "striate"
local support = require "spec.support"

local assert_close, assert_identical = support.assert_close, support.assert_identical
local assert_refused = support.assert_refused

describe("making tensors", function()
  it("fills them", function()
    assert_identical(st.zeros(1, 2), { { 0, 0 } })
    assert_identical(st.ones { 2, 1 }, { { 1 }, { 1 } })
    assert_identical(st.full({ 2 }, 7), { 7, 7 })
    assert_identical(st.eye(2), { { 1, 0 }, { 0, 1 } })
  end)

  it("includes the end of a range", function()
    assert_identical(st.arange(3), { 1, 2, 3 })
    assert_identical(st.arange(5, 1, -2), { 5, 3, 1 })
    assert_identical(st.arange(2, 1), {})
    assert_close(st.arange(0, 0.3, 0.1), { 0, 0.1, 0.2, 0.3 }, 1e-7)
    assert_identical(st.linspace(-1, 1, 5), { -1, -0.5, 0, 0.5, 1 })
  end)

  it("draws the same numbers from the same seed only", function()
    assert.is_true(st.randn({ 9 }, 4):equal(st.randn({ 9 }, 4)))
    assert.is_false(st.randn({ 9 }, 4):equal(st.randn({ 9 }, 5)))
    assert.is_false(st.rand(9):equal(st.rand(9)))
  end)

  it("draws uniform and normal numbers", function()
    local uniform, normal = st.rand({ 1e6 }, 1), st.randn({ 1e6 }, 1)
    assert.is_true(uniform:min() >= 0 and uniform:max() < 1)
    assert_close({ uniform:mean(), uniform:var() }, { 1 / 2, 1 / 12 }, 0.002)
    assert_close({ normal:mean(), normal:std(), normal:gt(1):mean() }, { 0, 1, 0.1587 }, 0.005)
  end)

  it("refuses what makes no tensor", function()
    assert_refused(function()
      st.tensor { { 1, 2 }, { 3 } }
    end, "item [2] must be a list of 2")
    assert_refused(function()
      st.tensor { 1, "2" }
    end, "item [2] must be a number")
    assert_refused(function()
      st.zeros(2, -1)
    end, "whole numbers of 0 or more")
    assert_refused(function()
      st.zeros(2 ^ 40, 2 ^ 40)
    end, "more than 2^53 values")
    assert_refused(function()
      st.cat { st.zeros(2, 3), st.zeros(2, 4) }
    end, "tensor 1 (2 x 3) and tensor 2 (2 x 4)")
    assert_refused(function()
      st.stack { st.zeros(2), st.zeros(3) }
    end, "tensor 1 (2) and tensor 2 (3)")
  end)
end)
