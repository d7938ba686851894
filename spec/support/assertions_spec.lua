local errors = require "striate.errors"
local support = require "spec.support"

describe("assert_close", function()
  local function accepts(...)
    return (pcall(support.assert_close, ...))
  end

  it("allows 1e-4 and a thousandth of the expected value, and no more", function()
    assert.is_true(accepts({ { 0.00009, 100.09 } }, { { 0, 100 } }))
    assert.is_false(accepts({ 0.00011 }, { 0 }))
    assert.is_false(accepts({ 100.11 }, { 100 }))
  end)

  it("refuses another shape", function()
    assert.is_false(accepts({ 1, 2 }, { 1 }))
    assert.is_false(accepts({ { 1 } }, { 1 }))
  end)

  it("allows a share of outliers, but never NaN", function()
    assert.is_true(accepts({ 1, 5 }, { 1, 2 }, { outliers = 0.5 }))
    assert.is_false(accepts({ 5, 5 }, { 1, 2 }, { outliers = 0.5 }))
    assert.is_false(accepts({ 1, 0 / 0 }, { 1, 2 }, { outliers = 0.5 }))
  end)
end)

describe("assert_refused", function()
  local function refuse()
    errors.raise "size is too small"
  end

  it("wants an error with the words, at the caller's line", function()
    support.assert_refused(refuse, "size", "small")
    assert.is_false(pcall(support.assert_refused, refuse, "large"))
    assert.is_false(pcall(support.assert_refused, function() end))
    assert.is_false(pcall(support.assert_refused, function()
      refuse()
    end))
  end)
end)
