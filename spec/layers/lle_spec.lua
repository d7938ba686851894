local cuda = require "spec.support.cuda"
local plain = require "spec.plain.manifold"
local st = require "striate"
local support = require "spec.support"

---Points on a bent sheet, twice as long as it is wide.
local function sheet(count, seed)
  local along, across = st.rand({ count, 1 }, seed) * 2, st.rand({ count, 1 }, seed + 100)
  return st.cat({ along:cos(), along:sin(), across }, 2)
end

local function embed(options, rows, device)
  local model = st.model { st.LLE(options) }:to(device or "cpu")
  return model:fit_encode(rows):to "cpu", model
end

local function assert_refused(options, rows, ...)
  return support.assert_refused(function()
    st.model { st.LLE(options) }:fit(rows)
  end, "LLE", ...)
end

---Three clumps of 12, 8 and 5 points along a line.
local function clumps()
  local places = {}
  for clump, size in ipairs { 12, 8, 5 } do
    for _ = 1, size do
      places[#places + 1] = { 100 * clump ^ 2, 0 }
    end
  end
  return st.tensor(places) + st.randn({ #places, 2 }, 1)
end

describe("LLE", function()
  for _, device in ipairs(st.devices()) do
    for _, case in ipairs {
      { "a sheet", sheet(60, 1), { dims = 3, neighbors = 7, solver = "cholesky" } },
      { "a sheet, matrix-free", sheet(60, 1), { dims = 3, neighbors = 7, solver = "matrix_free" } },
      { "long rows far from 0", st.randn({ 24, 530 }, 2) + 500, { dims = 2, neighbors = 5 } },
      { "the most dims and neighbors", sheet(9, 3), { dims = 8, neighbors = 8 } },
      { "a large regularizer", sheet(30, 4), { dims = 2, neighbors = 6, regularizer = 0.5 } },
    } do
      it(("agrees with the plain version for %s on #%s"):format(case[1], device), function()
        local rows, options = case[2], case[3]
        local expected, eigenvalues = plain.lle(rows:totable(), options)
        local actual, model = embed(options, rows, device)
        support.assert_close(actual, expected, 2e-3)
        support.assert_close(model:layer("LLE").eigenvalues, eigenvalues, { relative = 1e-4 })
        assert.is_true(model:layer("LLE").report.converged)
      end)
    end

    for _, neighbors in ipairs { 6, 50, 66 } do
      it(("places new points by %d neighbours on #%s"):format(neighbors, device), function()
        local options = { dims = 2, neighbors = neighbors }
        local points, new = st.randn({ 70, 20 }, 5), st.randn({ 3, 20 }, 6)
        local coordinates, model = embed(options, points)
        local expected =
          plain.interpolate(new:totable(), points:totable(), coordinates:totable(), options)
        support.assert_close(model:to(device):encode(new), expected, 1e-5)
      end)
    end

    it("embeds equal rows once, and knows them again, on #" .. device, function()
      local options, points = { dims = 2, neighbors = 6 }, sheet(30, 7):set(3, 3, 0)
      local copies = { 3, 3, 3, 3, 3, 3, 3, 9 }
      local rows = st.cat({ points, points:index(1, copies) }, 1):set(31, 3, -1 / math.huge)
      local alone = embed(options, points, device)
      local actual, model = embed(options, rows, device)
      support.assert_close(actual:narrow(1, 1, 30), alone, 1e-5)
      support.assert_identical(actual:narrow(1, 31, #copies), actual:index(1, copies))
      support.assert_identical(model:encode(rows), actual)
    end)

    it("finds the same with a factor of several panels as with none on #" .. device, function()
      local rows = sheet(device == "cuda" and cuda.is_shim and 210 or 900, 8)
      local expected = embed({ dims = 3, neighbors = 10, solver = "matrix_free" }, rows)
      local actual, model = embed({ dims = 3, neighbors = 10, solver = "cholesky" }, rows, device)
      support.assert_close(actual, expected, 2e-3)
      assert.is_true(model:layer("LLE").report.iterations <= 6) -- a wrong factor is only slow
    end)
  end

  it("unbends a sheet, whatever its scale", function()
    local rows, along = sheet(1500, 9), st.rand({ 1500, 1 }, 9)
    local expected = embed({ dims = 1, neighbors = 12 }, rows)
    local correlation = (expected * along):mean() / along:std()
    assert.is_true(math.abs(correlation) > 0.95)
    for _, scale in ipairs { 2 ^ -90, 2 ^ 35 } do
      support.assert_close(embed({ dims = 1, neighbors = 12 }, rows * scale), expected, 1e-3)
    end
  end)

  it("factorises for rows along few dimensions, but not for rows that fill many", function()
    local function report(rows)
      local _, model = embed({ dims = 2, neighbors = 10 }, rows)
      return model:layer("LLE").report
    end
    local flat, full = report(sheet(2000, 10)), report(st.randn({ 2000, 60 }, 11))
    assert.same({ "cholesky", true }, { flat.solver, flat.converged })
    assert.same({ "matrix_free", true }, { full.solver, full.converged })
  end)

  it("stays finite with no regularizer, where the neighbours outnumber the dimensions", function()
    local coordinates = embed({ dims = 4, neighbors = 9, regularizer = 0 }, sheet(200, 12))
    support.assert_close((coordinates * coordinates):mean(1), { 1, 1, 1, 1 }, 1e-4)
  end)

  it("keeps its own copy of the rows", function()
    local rows = sheet(40, 13)
    local same = rows:clone()
    local expected, model = embed({ dims = 2, neighbors = 6 }, rows)
    rows:fill(0)
    support.assert_identical(model:encode(same), expected)
  end)

  it("says when it has not converged", function()
    local model =
      st.model { st.LLE { dims = 2, neighbors = 8, solver = "matrix_free", iterations = 1 } }
    local said = support.warnings(function()
      model:fit(sheet(300, 14))
    end)
    support.assert_mentions(said, "LLE", "did not converge", "iterations")
    assert.is_false(model:layer("LLE").report.converged)
  end)

  it("warns of clumps that only a stray row joins", function()
    local rows = st.cat({ clumps():narrow(1, 1, 20), st.tensor { { 250, 0 } } }, 1)
    local said = support.warnings(function()
      embed({ dims = 2, neighbors = 7 }, rows)
    end)
    support.assert_mentions(said, "2 groups", "collapses", "neighbors above 7")
  end)

  it("refuses a disconnected graph, with the fewest neighbors that join it", function()
    assert_refused(
      { dims = 2, neighbors = 4 },
      clumps(),
      "3 pieces of 12, 8 and 5",
      "neighbors = 8 w"
    )
    assert_refused(
      { dims = 2, neighbors = 7 },
      clumps(),
      "2 pieces of 13 and 12",
      "neighbors = 8 w"
    )
    support.warnings(function()
      assert.same({ 25, 2 }, embed({ dims = 2, neighbors = 8 }, clumps()):shape())
    end)
  end)

  it("names only the largest of many pieces", function()
    assert_refused({ dims = 2, neighbors = 1 }, sheet(200, 15), "disconnected", "or fewer rows")
  end)

  it("refuses more neighbors or dims than the distinct rows allow", function()
    local rows = st.cat({ sheet(10, 16), sheet(10, 16) }, 1)
    assert_refused({ dims = 2, neighbors = 10 }, rows, "10 distinct rows", "use neighbors <= 9")
    assert_refused({ dims = 10, neighbors = 4 }, rows, "10 distinct rows", "use dims <= 9")
    assert_refused({}, rows, "neighbors <= 9 and dims <= 9")
    assert_refused({}, st.zeros(60, 3), "only 1 distinct row")
  end)

  it("refuses values that are not finite", function()
    assert_refused({}, sheet(60, 17):set(5, 2, 0 / 0), "row 5, column 2", "NaN")
  end)

  it("refuses new rows of another length", function()
    local _, model = embed({ dims = 2, neighbors = 6 }, sheet(30, 18))
    support.assert_refused(function()
      model:encode(st.zeros(2, 4))
    end, "LLE", "3", "4")
  end)

  it("refuses a negative regularizer when it is made", function()
    support.assert_refused(function()
      st.LLE { regularizer = -1 }
    end, "LLE", "regularizer", "0.001")
  end)

  it("stops within a second of Ctrl-C", function()
    local result, seconds = support.interrupt(
      "rows = require('striate').randn({ 30000, 10 }, 1)",
      "local st = require 'striate' st.model { st.LLE {} }:to('cpu'):fit(rows)"
    )
    support.assert_mentions(result.errors, "interrupted")
    assert.is_true(seconds < 1)
  end)
end)
