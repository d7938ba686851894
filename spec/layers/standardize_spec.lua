local st = require "striate"
local support = require "spec.support"

local function plain_scores(fitted_on, rows)
  local columns = rows:transpose():totable()
  for j, values in ipairs(fitted_on:transpose():totable()) do
    local sum, squares = 0, 0
    for _, value in ipairs(values) do
      sum = sum + value
    end
    for _, value in ipairs(values) do
      squares = squares + (value - sum / #values) ^ 2
    end
    local deviation = math.sqrt(squares / (#values - 1))
    for i, value in ipairs(columns[j]) do
      columns[j][i] = deviation > 0 and (value - sum / #values) / deviation or 0
    end
  end
  return st.tensor(columns):transpose()
end

describe("Standardize", function()
  for _, device in ipairs(st.devices()) do
    local function check(fitted_on, rows)
      local model = st.model { st.Standardize {} }:to(device):fit(fitted_on)
      support.assert_close(model:encode(rows), plain_scores(fitted_on, rows), 1e-5)
    end

    it("scores new rows by the fitted columns on " .. device, function()
      check(st.randn({ 70, 37 }, 1) * st.arange(37) + 5, st.randn({ 9, 37 }, 2))
    end)

    it("gives 0 for a column that was constant on " .. device, function()
      check(st.tensor { { 0.1, 1 }, { 0.1, 2 }, { 0.1, 4 } }, st.tensor { { 0.1, 0 }, { 7, 3 } })
    end)

    it("stays exact for columns that vary in their last digits on " .. device, function()
      local rows = st.randn({ 30, 5 }, 1) + 1e6
      check(rows, rows)
    end)
  end

  it("refuses to fit one row", function()
    support.assert_refused(function()
      st.model { st.Standardize {} }:fit(st.ones(1, 3))
    end, "Standardize", "2 rows or more")
  end)
end)
