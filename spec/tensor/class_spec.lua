local st = require "striate"
local support = require "spec.support"

local assert_identical, assert_refused = support.assert_identical, support.assert_refused

for _, device in ipairs(st.devices()) do
  describe("a tensor on " .. device, function()
    local a

    before_each(function()
      a = st.tensor({ { 1, 2, 3 }, { 4, 5, 6 } }):to(device)
    end)

    it("knows its shape, device and values", function()
      assert.same({ { 2, 3 }, 2, 6, 3 }, { a:shape(), a:dims(), a:count(), a:size(-1) })
      assert.equal(device, a:device())
      assert.same({ { 1, 2, 3 }, { 4, 5, 6 } }, a:to("cpu"):totable())
      assert.same({ 4, 6, 5 }, { a:get(2, 1), a[2][3], a[2]:narrow(1, 2, 1):item() })
    end)

    it("shares its values with its views, and not with its clones", function()
      local clone = a:clone()
      a[1]:set(1, 10)
      a:narrow(2, 3, 1):fill(0)
      a:reshape(-1)[5] = 50
      assert_identical(a, { { 10, 2, 0 }, { 4, 50, 0 } })
      assert_identical(clone, { { 1, 2, 3 }, { 4, 5, 6 } })
    end)

    it("is kept alive by a view", function()
      local row = (a * 2)[2]
      collectgarbage()
      a:clone():fill(0)
      assert_identical(row, { 8, 10, 12 })
    end)

    it("copies between parts that overlap", function()
      local line = st.arange(3000):to(device)
      line:narrow(1, 2, 2999):copy(line:narrow(1, 1, 2999))
      assert_identical(line, (st.arange(3000) - 1):maximum(1))
    end)

    it("joins others", function()
      assert_identical(st.cat { a[2], a[1] }, { 4, 5, 6, 1, 2, 3 })
      assert_identical(st.cat({ a, a:narrow(2, 1, 1) }, 2), { { 1, 2, 3, 1 }, { 4, 5, 6, 4 } })
      assert_identical(st.stack { a[1], a[2] }, a)
      assert_identical(st.stack({ a[1], a[2] }, 2), a:transpose())
    end)
  end)
end

describe("a tensor", function()
  it("refuses places and shapes that it does not have", function()
    local a = st.zeros(2, 3)
    assert_refused(function()
      a:get(1)
    end, "takes 2 indices")
    assert_refused(function()
      local _ = a[0]
    end, "no index 0", "use 1 to 2")
    assert_refused(function()
      a:narrow(2, 3, 2)
    end, "3 to 4 is outside dimension 2")
    assert_refused(function()
      a:reshape(4, 2)
    end, "2 x 3 (6 values)")
    assert_refused(function()
      a:item()
    end, "one value")
    assert_refused(function()
      a:to "gpu"
    end, "'cpu' or 'cuda'")
  end)

  it("is freed soon after it is dropped: 400 of 64 MB peak under 1 GB", function()
    local result = support.run {
      "-e",
      [[
        for i = 1, 200 do
          local _ = st.zeros(4000, 4000) + i
        end
        local resident = io.open("/proc/self/status"):read("*a"):match "VmHWM:%s*(%d+) kB"
        print(st.memory().peak, resident * 1024)
      ]],
      environment = { ASAN_OPTIONS = "detect_leaks=0:quarantine_size_mb=0" },
    }
    assert.equal("", result.errors)
    local counted, resident = result.output:match "(%d+)%s+(%d+)"
    assert.is_true(tonumber(counted) >= 2 * 64e6, counted)
    assert.is_true(tonumber(resident) < 1e9, resident)
  end)
end)
