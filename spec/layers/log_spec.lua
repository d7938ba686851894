local st = require "striate"
local support = require "spec.support"

describe("Log", function()
  for _, device in ipairs(st.devices()) do
    it("takes the logarithm of each value plus its offset on " .. device, function()
      local rows = st.rand({ 3, 101 }, 1):set(2, 7, 0)
      for _, offset in ipairs { 1e-6, 2 } do
        local expected = rows:totable()
        for _, row in ipairs(expected) do
          for i, value in ipairs(row) do
            row[i] = math.log(value + offset)
          end
        end
        local model = st.model { st.Log { offset = offset } }:to(device)
        support.assert_close(model:encode(rows), expected, 1e-5)
      end
    end)

    it("refuses what has no logarithm on " .. device, function()
      support.assert_refused(function()
        st.Log {}(st.tensor { { 1, 2 }, { -0.5, 0 } }:to(device))
      end, "Log", "row 2, column 1 is -0.5", "0 or more")
      support.assert_refused(function()
        st.Log { offset = 0 }(st.tensor { { 1, 0 } }:to(device))
      end, "Log", "row 1, column 2 is 0", "offset = 1e-6")
    end)
  end

  it("refuses a negative offset", function()
    support.assert_refused(function()
      st.Log { offset = -1 }
    end, "Log", "offset must be from 0")
  end)
end)
