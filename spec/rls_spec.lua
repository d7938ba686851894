local clusters = require "spec.support.clusters"
local ridge = require "spec.plain.ridge"
local st = require "striate"
local support = require "spec.support"

describe("RLS", function()
  for _, device in ipairs(st.devices()) do
    for _, columns in ipairs { 1, 6, 70 } do
      it(
        ("agrees with plain ridge regression on %d columns on %s"):format(columns, device),
        function()
          local rows, labels = clusters({ 10, 7, 4 }, columns, 1)
          local plain, lambda = ridge.fit(rows:totable(), labels, 3)
          local fresh, expected = clusters({ 3, 3, 3 }, columns, 2), {}
          for i, row in ipairs(fresh:totable()) do
            expected[i] = plain(row)
          end
          local rls = st.RLS {}:fit(rows:to(device), labels)
          support.assert_close(rls.lambda, lambda, { relative = 1e-6 })
          support.assert_close(rls:scores(fresh:to(device)), expected, 1e-5)
          assert.equal(device, rls.weights:device())
        end
      )
    end

    it("predicts the commonest class from rows that are all the same on " .. device, function()
      local rows = st.ones(3, 4):to(device)
      assert.same({ "b", "b", "b" }, st.RLS {}:fit(rows, { "a", "b", "b" }):predict(rows))
    end)

    it("moves to " .. device, function()
      local rows, labels = clusters({ 5, 5 }, 3, 1)
      local rls = st.RLS {}:fit(rows, labels)
      local expected = rls:scores(rows)
      support.assert_close(rls:to(device):scores(rows:to(device)), expected)
    end)

    it("does not depend on the order of many rows on " .. device, function()
      -- With 60 classes, these rows' errors are summed in several blocks.
      local sizes = {}
      for class = 1, 60 do
        sizes[class] = 20
      end
      local rows, labels = clusters(sizes, 8, 3)
      local order, reversed = {}, {}
      for i = 1, #labels do
        order[i], reversed[i] = #labels + 1 - i, labels[#labels + 1 - i]
      end
      local forwards = st.RLS {}:fit(rows:to(device), labels)
      local backwards = st.RLS {}:fit(rows:index(1, order):to(device), reversed)
      support.assert_close(forwards.lambda, backwards.lambda, { relative = 1e-6 })
      support.assert_close(forwards.weights, backwards.weights)
    end)
  end

  it("takes a lambda of the user's", function()
    local rows, labels = clusters({ 6, 6 }, 4, 1)
    local rls = st.RLS { lambda = 7 }:fit(rows, labels)
    assert.equal(7, rls.lambda)
    local plain = ridge.fit(rows:totable(), labels, 2, 7)
    support.assert_close(rls:scores(rows)[1], plain(rows[1]:totable()), 1e-5)
  end)

  it("gives labels back as they were given", function()
    local rows = st.tensor { { 0, 0 }, { 0, 1 }, { 9, 0 }, { 9, 1 }, { 4, 9 }, { 5, 9 } }
    local labels = { "10", "10", 10, 10, 0.5, 0.5 }
    local rls = st.RLS {}:fit(rows, labels)
    assert.same(labels, rls:predict(rows))
    assert.same({ 0.5, 10, "10" }, rls.classes)
    assert.same({ 10 }, rls:predict(rows:narrow(1, 3, 1)))
    support.assert_mentions(tostring(rls), "2 values to 3 classes")
  end)

  it("refuses what it cannot use, and stays as it was", function()
    local rows, labels = clusters({ 2, 2 }, 3, 1)
    local rls = st.RLS {}
    support.assert_refused(function()
      rls:predict(rows)
    end, "RLS", "fit(rows, labels) before predict")

    local expected = rls:fit(rows, labels):scores(rows)
    local function refuses(given_rows, given_labels, ...)
      support.assert_refused(function()
        rls:fit(given_rows, given_labels)
      end, "RLS: ", ...)
    end
    refuses(rows:clone():set(2, 3, 0 / 0), labels, "row 2, column 3 is NaN")
    refuses(rows, { 1, 2, 1 }, "4 rows but 3 labels")
    refuses(rows, { 1, 1, 1, 1 }, "2 classes or more")
    refuses(rows, { 1, 2, true, 1 }, "label 3")
    refuses(rows, "ab", "labels must be a list")
    refuses(rows[1], labels, "N x D")
    refuses({ { 1 } }, labels, "must be a tensor")
    support.assert_identical(rls:scores(rows), expected)

    support.assert_refused(function()
      rls:predict(st.ones(2, 5))
    end, "fitted on rows of 3 values", "have 5")
    support.assert_refused(function()
      st.RLS { lambda = 0 }
    end, "lambda must be a number above 0")
  end)
end)
