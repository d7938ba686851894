local plain = require "spec.plain.manifold"
local st = require "striate"
local support = require "spec.support"

local function neighbors_of(rows, k)
  return st.eval.retrieval(rows, st.zeros(rows:size(1)), { k = k }).neighbors
end

---Two tight clumps so far apart that products of floats cannot tell the points of one apart.
local function distant_clumps()
  return st.randn({ 40, 9 }, 3) * 0.01 + st.arange(40):reshape(40, 1) % 2 * 2000
end

describe("eval.retrieval", function()
  for _, device in ipairs(st.devices()) do
    for _, case in ipairs {
      { "more rows than groups", st.randn({ 150, 7 }, 1), 3 },
      { "long rows", st.randn({ 12, 1100 }, 2), 4 },
      { "distant clumps", distant_clumps(), 5 },
      { "ties and equal rows", (st.rand({ 50, 2 }, 4) * 3):floor(), 8 },
      { "values whose squares vanish", st.randn({ 20, 3 }, 5) * 1e-30, 2 },
      { "all the other rows", st.randn({ 41, 2 }, 6), 40 },
    } do
      it(("finds exact neighbours for %s on #%s"):format(case[1], device), function()
        local points, k = case[2]:totable(), case[3]
        local found = neighbors_of(case[2]:to(device), k)
        for i, point in ipairs(points) do
          assert.same(plain.nearest(point, points, k), found[i])
        end
      end)
    end
  end

  it("finds exact neighbours in every block of a long search", function()
    local rows = st.randn({ 1300, 5 }, 7)
    local points, found = rows:totable(), neighbors_of(rows, 6)
    for i = 1300, 1, -59 do
      assert.same(plain.nearest(points[i], points, 6), found[i])
    end
  end)

  it("gives the precision over all rows, and by label", function()
    local rows = st.tensor { { 0 }, { 1 }, { 3 }, { 7 }, { 12 } }
    local score = st.eval.retrieval(rows, { "a", "a", 5, 5, 5 }, { k = 2 })
    assert.same({ { 2, 3 }, { 1, 3 }, { 2, 1 }, { 3, 5 }, { 4, 3 } }, score.neighbors)
    assert.same({ 5, "a" }, score.classes)
    assert.same({ a = 2 / 4, [5] = 4 / 6 }, score.per_class)
    assert.equal(6 / 10, score.precision)
  end)

  it("retrieves six by default", function()
    assert.equal(6, #neighbors_of(st.randn({ 9, 2 }, 8))[1])
  end)

  it("refuses what it cannot rank", function()
    local function assert_refused(rows, labels, ...)
      support.assert_refused(function()
        st.eval.retrieval(rows, labels)
      end, "retrieval", ...)
    end
    assert_refused(st.zeros(3, 2), { 1, 2, 3 }, "k is 6", "from 1 to 2")
    assert_refused(st.zeros(1, 2), { 1 }, "2 or more")
    assert_refused(st.zeros(3, 2), { 1, 2 }, "3 rows but 2 labels")
    assert_refused(st.zeros(2, 2):set(2, 1, 0 / 0), { 1, 2 }, "row 2, column 1", "NaN")
    assert_refused({ { 1 }, { 2 } }, { 1, 2 }, "tensor")
  end)
end)
