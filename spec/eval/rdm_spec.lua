local distance = require("spec.plain.manifold").distance
local list = require("spec.plain.maps").list
local st = require "striate"
local support = require "spec.support"

local function standardized(row)
  local mean = 0
  for _, value in ipairs(row) do
    mean = mean + value / #row
  end
  local length = distance(
    row,
    list(#row, function()
      return mean
    end)
  )
  return list(#row, function(i)
    return (row[i] - mean) / length
  end)
end

local PLAIN = {
  euclidean = distance,
  correlation = function(a, b)
    return distance(standardized(a), standardized(b)) ^ 2 / 2
  end,
}

describe("eval.rdm", function()
  for _, device in ipairs(st.devices()) do
    for _, metric in ipairs { "correlation", "euclidean" } do
      for _, case in ipairs {
        { "many rows", st.randn({ 70, 5 }, 1) },
        { "long rows far from 0", st.randn({ 5, 1100 }, 2) + 1e5 },
        { "rows that are nearly alike", st.randn({ 6, 30 }, 3) * 1e-3 + st.randn({ 30 }, 4) },
      } do
        it(("agrees with the plain %s for %s on #%s"):format(metric, case[1], device), function()
          local rows = case[2]:totable()
          local expected = list(#rows, function(i)
            return list(#rows, function(j)
              return PLAIN[metric](rows[i], rows[j])
            end)
          end)
          local actual = st.eval.rdm(case[2]:to(device), { metric = metric })
          assert.equal(device, actual:device())
          support.assert_close(actual, expected, { relative = 1e-6 })
        end)
      end

      it(("gives equal rows a %s of exactly 0 on #%s"):format(metric, device), function()
        local rows = st.randn({ 19, 77 }, 5)
        rows[19] = rows[2]
        assert.equal(0, st.eval.rdm(rows:to(device), { metric = metric }):get(2, 19))
      end)
    end

    it("refuses the correlation of a constant row on #" .. device, function()
      local rows = st.randn({ 4, 49 }, 6)
      rows[3] = 0.1
      support.assert_refused(function()
        st.eval.rdm(rows:to(device))
      end, "rdm", "row 3 is constant", "euclidean")
    end)
  end

  it("refuses what is not finite rows", function()
    local refused = { infinite = st.ones(2, 2) / 0, ["N x D"] = st.ones(3), tensor = {} }
    for mention, rows in pairs(refused) do
      support.assert_refused(function()
        st.eval.rdm(rows)
      end, "rdm", mention)
    end
  end)
end)
