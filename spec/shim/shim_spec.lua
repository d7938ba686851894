local cuda = require "spec.support.cuda"
local support = require "spec.support"

if not cuda.is_shim then
  return
end

local THREADS = 128
local ORDERS = { "shuffled", "forward", "reverse" }

local function run(order, ...)
  return support.run { environment = { STRIATE_SHIM_ORDER = order }, "spec/shim/planted.lua", ... }
end

local reversed = ""
for value = THREADS, 1, -1 do
  reversed = reversed .. value .. "\n"
end

describe("the host shim", function()
  for _, name in ipairs { "missing_barrier", "missing_barrier_before_reuse" } do
    it(("gets %s wrong in every order of threads"):format(name), function()
      for _, order in ipairs(ORDERS) do
        assert.equal(reversed, run(order, name, "sound").output)
        local planted = run(order, name, "planted")
        assert.equal(0, planted.status)
        assert.not_equal(reversed, planted.output)
      end
    end)
  end

  it("starts shared memory as NaN", function()
    support.assert_mentions(run("shuffled", "missing_barrier", "planted").output, "nan")
  end)

  for _, case in ipairs {
    { "far_read", "an address is out of range, near thread" },
    { "write_after", "a write is just out of range" },
    { "write_before", "a write is just out of range" },
    { "static_shared_index", "an index is out of range at", "planted.cu:" },
    { "dynamic_shared_index", "an address is out of range, near thread (127, 0, 0)" },
    { "misaligned_vector", "an address is misaligned at", "planted.cu:" },
    { "divergent_barrier", "threads wait for each other" },
    { "host_pointer", "parameter 1 does not point to the device's memory" },
    { "host_access", "the host touched the device's memory" },
    { "large_grid", "invalid configuration" },
    { "large_shared", "needs 65 KB of shared memory a block, and the GPU has 64 KB" },
  } do
    it("reports " .. case[1], function()
      assert.equal(reversed, run("shuffled", case[1], "sound").output)
      local planted = run("shuffled", case[1], "planted")
      assert.not_equal(0, planted.status)
      support.assert_mentions(planted.errors, unpack(case, 2))
    end)
  end

  it("runs reductions, shuffles and votes as CUDA defines them", function()
    local expected = {}
    for thread = 0, THREADS - 1 do
      local value, lane = thread + 1, thread % 32
      for _, result in ipairs {
        THREADS * (THREADS + 1) / 2,
        THREADS,
        8 * (thread - thread % 8) + 36,
        value - lane + 3,
        lane == 0 and value or value - 1,
        lane % 16 == 15 and value or value + 1,
        THREADS - 100,
        lane < 20 and 0x55555 or -1,
      } do
        table.insert(expected, result .. "\n")
      end
    end
    for _, order in ipairs(ORDERS) do
      local result = run(order, "collectives", "sound", tostring(#expected))
      assert.equal(table.concat(expected), result.output)
    end
  end)
end)
