local st = require "striate"

local function assert_printed(tensor, lines)
  assert.equal(table.concat(lines, "\n"), tostring(tensor))
end

describe("a printed tensor", function()
  it("has aligned columns, in a format that suits its values", function()
    local whole = st.tensor { { 1, -20 }, { 3, 4 } }
    assert_printed(whole, { "tensor of 2 x 2 on cpu", "    1  -20", "    3    4" })
    assert_printed(st.tensor { 0.5, 0 / 0 }, { "tensor of 2 on cpu", "  0.5000     nan" })
    assert_printed(st.tensor { 1e-5, 0 }, { "tensor of 2 on cpu", "  1.0000e-05  0.0000e+00" })
  end)

  it("names each matrix of a stack", function()
    local stack = st.arange(2):reshape(1, 2, 1, 1)
    assert_printed(stack, { "tensor of 1 x 2 x 1 x 1 on cpu", "[1][1]", "  1", "[1][2]", "  2" })
  end)

  it("leaves out the middle of many values", function()
    local expected = { "tensor of 300 on cpu", "    1    2    3  ...  298  299  300" }
    assert_printed(st.arange(300), expected)
    assert.is_true(#tostring(st.rand(20, 20, 20, 20)) < 2500)
  end)

  it("may be empty or a single value", function()
    assert_printed(st.zeros(0, 3), { "tensor of 0 x 3 on cpu" })
    assert_printed(st.tensor(2), { "tensor of a single value on cpu", "  2" })
  end)
end)
