local st = require "striate"
local support = require "spec.support"

describe("eval.ttest", function()
  local EXACT = { relative = 1e-9 }
  local first, second = { 1, 2, 3, 4, 5.5 }, { 2, 6, 7, 12, 9, 4, 15 }

  local function assert_result(result, t, df, p)
    support.assert_close({ result.t, result.df, result.p }, { t, df, p }, EXACT)
  end

  it("gives SciPy's figures for Student's and for Welch's test", function()
    assert_result(st.eval.ttest(first, second), -2.2107051027, 10, 0.051499140687)
    assert_result(
      st.eval.ttest(st.tensor(first), second, { welch = true }),
      -2.5301195231,
      8.2267095122,
      0.034493570225
    )
  end)

  it("follows the closed form for 2 degrees of freedom, far into the tail", function()
    for _, gap in ipairs { 0.01, 1, 30, 1e6 } do
      local t = gap / math.sqrt(2)
      local root = math.sqrt(2 + t * t)
      assert_result(st.eval.ttest({ gap, gap + 2 }, { 0, 2 }), t, 2, 2 / (root * (root + t)))
    end
  end)

  it("has an answer for samples that do not vary", function()
    for _, welch in ipairs { false, true } do
      assert_result(st.eval.ttest({ 0.1, 0.1, 0.1 }, { 0.1, 0.1 }, { welch = welch }), 0, 3, 1)
      assert_result(st.eval.ttest({ 1, 1 }, { 2, 2 }, { welch = welch }), -math.huge, 2, 0)
    end
  end)

  it("refuses samples that are not lists of two or more finite numbers", function()
    local function refuses(sample, ...)
      support.assert_refused(function()
        st.eval.ttest(first, sample)
      end, "ttest", "second sample", ...)
    end
    refuses({ 1 }, "2 numbers or more")
    refuses({ 1, 0 / 0 }, "item 2", "finite")
    refuses({ 1, "2" }, "item 2", "'2'")
    refuses(st.ones(2, 2), "must be a list")
    refuses(nil, "must be a list")
  end)
end)
