local plain = require "spec.plain.tensor"
local st = require "striate"
local support = require "spec.support"

local assert_identical, assert_refused = support.assert_identical, support.assert_refused

local function pick(line, indices, count)
  local picked = {}
  for i = 1, count or #indices do
    picked[i] = line[indices[i]]
  end
  return picked
end

---The first `count` sorted values of each line, and their indices.
local function plain_sort(tensor, dim, count, descending)
  local lists = tensor:totable()
  return {
    plain.along(lists, dim, function(line)
      return pick(line, plain.order(line, descending), count)
    end),
    plain.along(lists, dim, function(line)
      return { unpack(plain.order(line, descending), 1, count) }
    end),
  }
end

for _, device in ipairs(st.devices()) do
  local function randn(shape, seed)
    return st.randn(shape, seed):to(device)
  end

  describe("rearranging tensors on " .. device, function()
    it("transposes matrices of any size", function()
      for _, shape in ipairs { { 2, 3 }, { 16, 16 }, { 17, 101 }, { 70, 33 } } do
        local a = randn(shape, 1)
        assert_identical(a:transpose(), plain.transpose(a:totable()))
      end
    end)

    it("permutes dimensions", function()
      local a = randn({ 17, 3, 35 }, 1)
      local lists = a:totable()
      assert_identical(a:transpose(1, 2), plain.transpose(lists))
      local expected = {}
      for i, matrix in ipairs(lists) do
        expected[i] = plain.transpose(matrix)
      end
      assert_identical(a:transpose(), expected)
      assert_identical(a:permute(3, 1, 2), plain.transpose(expected))
      assert_identical(a:permute { 3, 2, 1 }, a:permute(3, 1, 2):clone():transpose())
    end)

    it("writes through a transposed view", function()
      local a = st.zeros(2, 3):to(device)
      a:transpose():copy(st.arange(6):reshape(3, 2))
      assert_identical(a, { { 1, 3, 5 }, { 2, 4, 6 } })
    end)

    it("adds and removes dimensions of size 1", function()
      local a = randn({ 1, 3, 1 }, 1)
      assert.same({ 3 }, a:squeeze():shape())
      assert.same({ 1, 3 }, a:squeeze(-1):shape())
      assert.same({ 1, 3, 1, 1 }, a:unsqueeze(-1):shape())
      assert.same({ 1, 1, 3, 1 }, a:unsqueeze(2):shape())
    end)

    it("picks slices by their indices", function()
      local indices = { 3, 1, 3, 2 }
      for _, shape in ipairs { { 3, 4, 5 }, { 40, 3, 300 } } do
        local a = randn(shape, 1)
        for dim = 1, 3 do
          local expected = plain.along(a:totable(), dim, function(line)
            return pick(line, indices)
          end)
          assert_identical(a:index(dim, indices), expected)
        end
      end
      local a = st.arange(11, 13):to(device)
      assert_identical(a:index(1, st.tensor(indices)), { 13, 11, 13, 12 })
      assert_identical(a:index(1, {}), {})
      assert_identical(a:flip(1), { 13, 12, 11 })
    end)

    it("sorts, keeping the order of equal values", function()
      for _, shape in ipairs { { 3, 1 }, { 5, 33 }, { 2, 700 } } do
        local a = (randn(shape, 1) * 3):round() / 7
        for dim = 1, 2 do
          assert_identical({ a:sort(dim) }, plain_sort(a, dim, shape[dim], false))
        end
        assert_identical({ a:sort(2, { descending = true }) }, plain_sort(a, 2, shape[2], true))
      end
    end)

    it("finds the k greatest or least values", function()
      local random, rising = (randn({ 2, 600 }, 1) * 20):round(), st.arange(600):reshape(1, -1)
      for _, a in ipairs { random, rising:to(device) } do
        for _, k in ipairs { 1, 5, 70, 599 } do
          assert_identical({ a:topk(k) }, plain_sort(a, 2, k, true))
          local columns = a:transpose()
          local least = { columns:topk(k, 1, { smallest = true }) }
          assert_identical(least, plain_sort(columns, 1, k, false))
        end
      end
      assert.same({ 2, 0 }, random:topk(0):shape())
    end)

    it("sorts NaN above infinity", function()
      local a = st.zeros(200):set(150, 0 / 0):set(2, math.huge):set(9, -math.huge):to(device)
      assert_identical(select(2, a:topk(3)), { 150, 2, 1 })
      assert_identical(select(2, a:sort()):index(1, { 1, 2, 199, 200 }), { 9, 1, 2, 150 })
    end)
  end)
end

describe("rearranging tensors", function()
  it("refuses indices and dimensions that are not there", function()
    local a = st.zeros(2, 3)
    assert_refused(function()
      a:index(2, { 1, 4 })
    end, "dimension 2 has no index 4", "use 1 to 3")
    assert_refused(function()
      a:index(1, a)
    end, "one dimension")
    assert_refused(function()
      a:topk(4)
    end, "4 values along dimension 2 of 2 x 3")
    assert_refused(function()
      a:permute(1, 1)
    end, "dimension 1 twice")
    assert_refused(function()
      a[1]:transpose()
    end, "reshape(-1, 1)")
    assert_refused(function()
      a:squeeze(1)
    end, "size is 2")
  end)
end)
