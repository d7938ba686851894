local st = require "striate"
local support = require "spec.support"

describe("a tensor, taken for a list or a function,", function()
  it("gives the length of its first dimension to #", function()
    assert.same({ 3, 5, 0 }, { #st.zeros(3, 5), #st.zeros(3, 5)[1], #st.zeros(0, 2) })
  end)

  it("is an error where it would seem empty", function()
    for _, use in ipairs { ipairs, pairs, unpack, table.concat } do
      assert.is_false((pcall(use, st.ones(2))))
    end
    support.assert_refused(function()
      st.eye(2)(1, 2)
    end, "square brackets")
  end)

  it("keeps its values while it is held, and frees them in one collection", function()
    collectgarbage()
    collectgarbage()
    local before, held = st.memory().live, { st.ones(1000) }
    collectgarbage()
    assert.equal(1000, held[1]:sum())
    held[1] = nil
    collectgarbage()
    assert.equal(before, st.memory().live)
  end)
end)
