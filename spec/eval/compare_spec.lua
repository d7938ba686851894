local st = require "striate"
local support = require "spec.support"

local function symmetric(size, seed)
  local half = st.randn({ size, size }, seed)
  return half + half:transpose()
end

local function above_diagonal(matrix)
  local values = {}
  for i, row in ipairs(matrix:totable()) do
    for j = i + 1, #row do
      values[#values + 1] = row[j]
    end
  end
  return values
end

local function sign(value)
  return value > 0 and 1 or value < 0 and -1 or 0
end

local PLAIN = {}

function PLAIN.kendall(a, b)
  local balance = 0
  for i = 1, #a do
    for j = 1, #a do
      balance = balance + sign(a[i] - a[j]) * sign(b[i] - b[j])
    end
  end
  return balance / (#a * (#a - 1))
end

function PLAIN.spearman(a, b)
  local function centred_rank(values, i)
    local rank = 0
    for _, value in ipairs(values) do
      rank = rank + sign(values[i] - value) / 2
    end
    return rank
  end
  local aa, bb, ab = 0, 0, 0
  for i = 1, #a do
    local x, y = centred_rank(a, i), centred_rank(b, i)
    aa, bb, ab = aa + x * x, bb + y * y, ab + x * y
  end
  return ab / math.sqrt(aa * bb)
end

describe("eval.compare", function()
  local first, second = symmetric(21, 1), symmetric(21, 1) + 2 * symmetric(21, 2)

  for _, method in ipairs { "spearman", "kendall" } do
    for _, device in ipairs(st.devices()) do
      for _, case in ipairs {
        { "distinct values", first, second },
        { "ties and both zeros", first:floor() * symmetric(21, 3):gt(0), -second:floor() },
      } do
        it(("agrees with the plain %s for %s on #%s"):format(method, case[1], device), function()
          local a, b = case[2], case[3]
          local result = st.eval.compare(a:to(device), b, { method = method, permutations = 0 })
          support.assert_close(result.r, PLAIN[method](above_diagonal(a), above_diagonal(b)), 1e-12)
          assert.is_nil(result.p)
        end)
      end
    end

    it(("counts the given order among the shuffles for %s"):format(method), function()
      local options = { method = method, permutations = 99 }
      assert.same({ r = 1, p = 0.01 }, st.eval.compare(first, first:exp(), options))
      assert.same({ r = -1, p = 1 }, st.eval.compare(first, -first, options))
    end)

    it(("shuffles items, not pairs, for %s"):format(method), function()
      -- Of the 24 orders of four items, 8 keep two couples together; of their pairs' orders, 1 in 15.
      local couples = st.tensor { { 0, 1, 2, 2 }, { 1, 0, 2, 2 }, { 2, 2, 0, 1 }, { 2, 2, 1, 0 } }
      local result = st.eval.compare(couples, couples, { method = method, permutations = 20000 })
      support.assert_close(result.p, 1 / 3, 0.015)
    end)
  end

  it("takes its shuffles from the seed alone", function()
    local function p(seed, threads)
      local before = st.threads()
      st.threads(threads)
      local result = st.eval.compare(first, symmetric(21, 4), { seed = seed })
      st.threads(before)
      return result.p
    end
    assert.equal(p(1, 1), p(1, 3))
    assert.not_equal(p(1, 1), p(2, 1))
  end)

  it("refuses what is not two matrices of the same items", function()
    local function assert_refused(b, options, ...)
      support.assert_refused(function()
        st.eval.compare(first, b, options)
      end, "compare", ...)
    end
    assert_refused(symmetric(5, 1), nil, "21 x 21 and 5 x 5")
    assert_refused(st.zeros(21, 4), nil, "second", "N x N", "eval.rdm")
    assert_refused(symmetric(2, 1), nil, "from 3")
    assert_refused(st.randn({ 21, 21 }, 1), nil, "symmetric")
    assert_refused(st.ones(21, 21), nil, "no order")
    assert_refused(second:clone():set(2, 3, 0 / 0), nil, "row 2, column 3", "NaN")
    assert_refused(nil, nil, "second matrix must be a tensor")
    assert_refused(second, { permutations = -1 }, "permutations must be 0 or more")
  end)
end)
