local st = require "striate"
local support = require "spec.support"

describe("Normalize", function()
  for _, device in ipairs(st.devices()) do
    local function normalized(rows)
      return st.model { st.Normalize {} }:to(device):encode(rows)
    end

    it("gives rows of any scale unit length, and leaves zeros, on " .. device, function()
      local rows = st.tensor { { 3, -4 }, { 0, 0 }, { 3e-25, 4e-25 }, { 3e11, 4e11 } }
      local expected = { { 0.6, -0.8 }, { 0, 0 }, { 0.6, 0.8 }, { 0.6, 0.8 } }
      support.assert_close(normalized(rows), expected, 1e-6)
    end)

    it("takes long rows that are not contiguous on " .. device, function()
      local rows = st.randn({ 9001, 2 }, 1):transpose()
      support.assert_close(normalized(rows), rows / rows:norm(2):reshape(2, 1), 1e-7)
    end)
  end

  it("refuses a value that is not finite", function()
    support.assert_refused(function()
      st.Normalize {}(st.tensor { { 1, -math.huge } })
    end, "Normalize", "row 1, column 2 is infinite")
  end)
end)
