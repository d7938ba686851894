local st = require "striate"
local support = require "spec.support"

---Rows 1..count of the discrete cosine transform: orthonormal, and each of mean 0.
local function cosines(count, length)
  local phases = st.arange(count):reshape(count, 1) * (st.arange(length) - 0.5)
  return ((phases % (2 * length)) * (math.pi / length)):cos() * math.sqrt(2 / length)
end

---Rows whose components are known. Gives them, their scores, their axes and the deviations.
local function known_rows(count, columns, rank, weakest)
  local deviations = ((st.arange(rank) - 1) * (math.log(weakest) / (rank - 1))):exp()
  local scores = cosines(rank, count):transpose() * math.sqrt(count - 1) * deviations

  -- A reflection leaves the axes orthonormal, and gives each a single largest entry.
  local mirror = st.randn({ columns, 1 }, 1)
  local axes = cosines(rank, columns)
  axes = axes - axes:matmul(mirror) * mirror:transpose() * (2 / mirror:norm() ^ 2)
  local signs = (axes:max(2) + axes:min(2)):gt(0) * 2 - 1
  axes, scores = axes * signs:reshape(rank, 1), scores * signs
  return scores:matmul(axes) + 0.01, scores, axes, deviations
end

local function fitted(options, rows, device)
  return st.model { st.PCA(options) }:to(device or "cpu"):fit(rows)
end

local function assert_within_a_hundredth(actual, expected)
  assert.same(expected:shape(), actual:shape())
  support.assert_close(((actual:to "cpu" - expected) / expected:std(1)):abs():max(), 0, 0.01)
end

describe("PCA", function()
  for _, device in ipairs(st.devices()) do
    for _, case in ipairs {
      { "a few long rows", 24, 900, 0.1 },
      { "many short rows", 900, 24, 0.1 },
      { "long rows with faint components", 24, 900, 3e-4 },
      { "short rows with faint components", 900, 24, 3e-4 },
      { "a large and nearly square matrix", 330, 340, 0.1 },
    } do
      it(("finds the components of %s on %s"):format(case[1], device), function()
        local rows, scores, axes, deviations = known_rows(case[2], case[3], 12, case[4])
        local model = fitted({ dims = 12 }, rows, device)
        assert_within_a_hundredth(model:encode(rows), scores)
        support.assert_close(model:layer("PCA").axes, axes, 1e-3)
        support.assert_close(model:layer("PCA").deviations, deviations, { relative = 1e-3 })
      end)
    end

    it("keeps the strongest, whitens them and encodes new rows on " .. device, function()
      local rows, scores, _, deviations = known_rows(30, 50, 8, 0.1)
      local model = fitted({ dims = 3, whiten = 0.5 }, rows, device)
      local expected = (scores / deviations:sqrt()):narrow(2, 1, 3)
      support.assert_close(model:encode(rows), expected)
      support.assert_close(model:encode(rows:narrow(1, 5, 1) * 2 - 0.01)[1], expected[5] * 2)
    end)

    it("names a value that is not finite on " .. device, function()
      local rows = st.randn({ 4, 300 }, 1):set(3, 290, 0 / 0):set(3, 299, 0 / 0):set(4, 1, 1 / 0)
      support.assert_refused(function()
        st.model { st.PCA { dims = 2 } }:to(device):fit(rows)
      end, "PCA", "row 3, column 290 is NaN")
    end)
  end

  it("sums rows that take many blocks", function()
    for _, shape in ipairs { { 16, 150000 }, { 150000, 16 } } do
      local rows, scores = known_rows(shape[1], shape[2], 4, 0.2)
      assert_within_a_hundredth(fitted({ dims = 4 }, rows):encode(rows), scores)
    end
  end)

  it("is not upset by a scale near the limits of floats", function()
    local rows, scores, _, deviations = known_rows(10, 400, 4, 0.2)
    for _, scale in ipairs { 1e-24, 1e10 } do
      local model = fitted({ dims = 4, whiten = 1 }, rows * scale)
      assert_within_a_hundredth(model:encode(rows * scale), scores / deviations)
    end
  end)

  it("keeps only the dimensions that the rows have, and says so", function()
    local rows, model = known_rows(40, 60, 5, 1e-4), nil
    local warning = support.warnings(function()
      model = fitted({}, rows)
    end)
    support.assert_mentions(warning, "PCA", "dims is 128", "only 5")
    assert.same({ 40, 5 }, model:encode(rows):shape())
  end)

  it("refuses rows that do not differ, rows of another length and a wild power", function()
    support.assert_refused(function()
      st.model { st.PCA {} }:fit(st.full({ 5, 3 }, 0.1))
    end, "PCA", "all the same")
    local model = fitted({ dims = 2 }, st.randn({ 5, 3 }, 1))
    support.assert_refused(function()
      model:encode(st.ones(5, 4))
    end, "PCA", "rows of 3 values", "have 4")
    support.assert_refused(function()
      st.PCA { whiten = -1 }
    end, "PCA", "whiten must be a number from 0 to 2")
  end)
end)
