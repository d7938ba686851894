local plain = require "spec.plain.tensor"
local st = require "striate"
local support = require "spec.support"

local assert_close, assert_identical = support.assert_close, support.assert_identical
local assert_refused = support.assert_refused

local FEW_ROUNDINGS = { relative = 5e-7 }
local NAN = 0 / 0

local function flag(condition)
  return condition and 1 or 0
end

local UNARY = {
  abs = math.abs,
  floor = math.floor,
  ceil = math.ceil,
  exp = math.exp,
  sin = math.sin,
  cos = math.cos,
  tan = math.tan,
  tanh = math.tanh,
  sign = function(a)
    return flag(a > 0) - flag(a < 0)
  end,
  sigmoid = function(a)
    return 1 / (1 + math.exp(-a))
  end,
}

local BINARY = { atan2 = math.atan2, minimum = math.min, maximum = math.max }
for name, operator in pairs { gt = ">", ge = ">=", lt = "<", le = "<=", eq = "==", ne = "~=" } do
  BINARY[name] = load(("local a, b = ... return a %s b and 1 or 0"):format(operator))
end

---A function of numbers or tensors.
local function formula(text)
  return assert(load("local a, b = ... return " .. text))
end

for _, device in ipairs(st.devices()) do
  local function randn(shape, seed)
    return st.randn(shape, seed):to(device)
  end

  local function tensor(nested)
    return st.tensor(nested):to(device)
  end

  describe("tensor arithmetic on " .. device, function()
    for name, operation in pairs(UNARY) do
      it("has " .. name, function()
        local a = randn({ 3, 37 }, 1) * 3
        assert_close(a[name](a), plain.map(operation, a:totable()), FEW_ROUNDINGS)
      end)
    end

    it("has sqrt, log and powers", function()
      local a, b = randn({ 70 }, 1):abs(), randn({ 70 }, 2)
      assert_close(a:sqrt(), plain.map(math.sqrt, a:totable()), FEW_ROUNDINGS)
      assert_close(a:log(), plain.map(math.log, a:totable()), FEW_ROUNDINGS)
      assert_close(a:pow(b), plain.map(math.pow, a:totable(), b:totable()), FEW_ROUNDINGS)
      assert_close(2 ^ b, plain.map(math.pow, 2, b:totable()), FEW_ROUNDINGS)
      assert_close(b ^ 3, plain.map(math.pow, b:totable(), 3), FEW_ROUNDINGS)
      assert_identical(b ^ 2, b * b)
    end)

    it("rounds halves to even", function()
      assert_identical(tensor({ 0.5, 1.5, 2.5, -1.5, 2.6 }):round(), { 0, 2, 2, -2, 3 })
    end)

    for name, operation in pairs(BINARY) do
      it("has " .. name, function()
        local a, b = randn({ 3, 37 }, 1):ceil() + 0.5, randn({ 37 }, 2):ceil() + 0.5
        assert_close(a[name](a, b), plain.map(operation, a:totable(), b:totable()), FEW_ROUNDINGS)
        assert_close(a[name](a, 0.5), plain.map(operation, a:totable(), 0.5), FEW_ROUNDINGS)
      end)
    end

    for _, text in ipairs { "a + b", "a - b", "a * b", "a / b", "a % b", "-a * b" } do
      it("gives " .. text .. " for tensors and numbers", function()
        local operation, a, b = formula(text), randn({ 50 }, 1), randn({ 50 }, 2)
        for _, pair in ipairs { { a, b }, { a, 1.5 }, { -1.5, b } } do
          local first = st.is_tensor(pair[1]) and a:totable() or pair[1]
          local second = st.is_tensor(pair[2]) and b:totable() or pair[2]
          assert_close(operation(unpack(pair)), plain.map(operation, first, second), FEW_ROUNDINGS)
        end
      end)
    end

    it("broadcasts, across the edges of tiles and tasks too", function()
      for _, shapes in ipairs {
        { { 4, 1 }, { 1, 5 } },
        { { 2, 1, 3 }, { 4, 1 } },
        { {}, { 2, 2 } },
        { { 700, 3 }, { 3 } },
        { { 13, 2600 }, { 2600 } },
        { { 3, 1 }, { 3, 1500 } },
      } do
        local a, b = randn(shapes[1], 1), randn(shapes[2], 2)
        assert_close(a - b, plain.map(formula "a - b", a:totable(), b:totable()), FEW_ROUNDINGS)
      end
    end)

    it("gives a value the same result wherever it lies", function()
      local a = randn({ 6, 41 }, 1)
      assert_identical(a:narrow(2, 4, 19):exp(), a:exp():narrow(2, 4, 19))
      assert_identical(a:transpose():tanh(), a:tanh():transpose())
    end)

    it("leaves its operands and earlier results alone", function()
      local a = tensor { 1, 2 }
      local first = a + 0
      first[1] = 7
      assert_identical({ a, first, a + 0 }, { { 1, 2 }, { 7, 2 }, { 1, 2 } })
    end)

    it("clamps and chooses", function()
      local a = tensor { -2, 0, 3 }
      assert_identical(a:clamp(-1, 1), { -1, 0, 1 })
      assert_identical(a:clamp(nil, 1), { -2, 0, 1 })
      assert_identical(a:clamp(tensor { 0, 1, 2 }), { 0, 1, 3 })
      assert_identical(a:where(a, tensor { { 8 }, { 9 } }), { { -2, 8, 3 }, { -2, 9, 3 } })
    end)

    it("passes NaN on, and tests for it", function()
      local a = tensor { NAN, math.huge, 1 }
      assert_identical(a:isfinite(), { 0, 0, 1 })
      assert_identical(a:eq(a), { 0, 1, 1 })
      local results = { a, a:sign(), a:exp(), a:clamp(0, 2), a:minimum(2), tensor(2):maximum(a) }
      for _, result in ipairs(results) do
        assert_identical(result:isnan(), { 1, 0, 0 })
      end
    end)

    it("takes empty tensors", function()
      assert.same({ 0, 3 }, (randn({ 0, 1 }, 1) + randn({ 3 }, 1)):shape())
      assert_identical(randn({ 2, 0 }, 1):matmul(randn({ 0, 1 }, 1)), { { 0 }, { 0 } })
    end)

    it("multiplies matrices, however they are laid out", function()
      local function layouts(rows, columns)
        return {
          randn({ rows, columns }, 1),
          randn({ columns, rows }, 2):transpose(),
          randn({ rows, columns + 3 }, 3):narrow(2, 2, columns),
          randn({ rows, columns, 2 }, 4):select(3, 2),
        }
      end
      for _, sizes in ipairs { { 5, 7, 3 }, { 1, 4, 1 }, { 3, 1, 2 } } do
        for _, a in ipairs(layouts(sizes[1], sizes[2])) do
          for _, b in ipairs(layouts(sizes[2], sizes[3])) do
            assert_close(a:matmul(b), plain.matmul(a:totable(), b:totable()), 1e-5)
          end
        end
      end
    end)

    it("multiplies vectors and stacks of matrices", function()
      local matrix, vector = tensor { { 1, 2 }, { 3, 4 } }, tensor { 1, 10 }
      assert_identical(matrix:matmul(vector), { 21, 43 })
      assert_identical(vector:matmul(matrix), { 31, 42 })
      assert.equal(101, vector:dot(vector))
      local a, b = randn({ 2, 3, 4 }, 1), randn({ 2, 4, 5 }, 2)
      assert_close(a:matmul(b), { a[1]:matmul(b[1]), a[2]:matmul(b[2]) }, 1e-5)
      assert_close(a:matmul(b[1]), { a[1]:matmul(b[1]), a[2]:matmul(b[1]) }, 1e-5)
    end)

    if device ~= "cpu" then
      it("says how to bring tensors onto one device", function()
        local here, there = st.ones(2, 2), st.ones(2, 2):to(device)
        for _, text in ipairs { "a + b", "a:matmul(b)", "a:where(1, b)" } do
          local _, message = pcall(formula(text), there, here)
          support.assert_mentions(
            message,
            "one tensor is on cuda and another on cpu",
            ":to('cuda')"
          )
        end
      end)
    end
  end)
end

describe("tensor arithmetic", function()
  it("refuses what does not combine", function()
    local a = st.ones(2, 3)
    assert_refused(function()
      local _ = a + st.ones(2)
    end, "2 x 3 and 2")
    assert_refused(function()
      local _ = a * "2"
    end, "a tensor or a number, not '2'")
    assert_refused(function()
      a:gt()
    end, "not nil")
    assert_refused(function()
      a:clamp(2, 1)
    end, "low bound (2)")
    assert_refused(function()
      a:matmul(a)
    end, "2 x 3 and 2 x 3", "columns")
    assert_refused(function()
      st.ones(2, 3, 3):matmul(st.ones(4, 3, 3))
    end, "stacks")
    assert_refused(function()
      a.exp()
    end, "colon")
  end)
end)
