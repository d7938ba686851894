local cuda = require "spec.support.cuda"
local st = require "striate"
local support = require "spec.support"

if not cuda.is_present then
  return
end

local SEGMENT = 2 ^ 18 -- floats in one of the four segments of a thread's pinned ring

describe("the GPU's memory", function()
  it("gives back what it was given, at sizes around those of the pinned ring", function()
    for _, count in ipairs { 0, 1, SEGMENT - 1, SEGMENT, SEGMENT + 1, 9 * SEGMENT + 5 } do
      local values = st.rand({ count }, count)
      assert.is_true(values:equal(values:to("cuda"):to "cpu", 0))
    end
  end)

  it("takes many uploads in a row from one buffer that keeps changing", function()
    local rows, columns = 50, 0.75 * SEGMENT / 2
    local buffer, target = st.zeros(columns), st.zeros(rows, columns):to "cuda"
    for row = 1, rows do
      target[row]:copy(buffer:fill(row))
    end
    local result = target:to "cpu"
    for row = 1, rows do
      assert.is_true(result[row]:eq(row):all())
    end
  end)

  it("is counted, and kept for reuse once dropped", function()
    local values = st.zeros(SEGMENT)
    collectgarbage()
    local before = st.memory()
    local copies = { values:to "cuda" }
    local during = st.memory()
    table.remove(copies)
    collectgarbage()
    assert.is_true(during.live >= before.live + 4 * SEGMENT)
    assert.equal(before.live, st.memory().live)
    assert.is_true(st.memory().cached > 0)
  end)

  it("can run out, and the script goes on", function()
    local column, row = st.ones(2 ^ 19, 1):to "cuda", st.ones(1, 2 ^ 19):to "cuda"
    support.assert_refused(function()
      column:matmul(row)
    end, "out of GPU memory", "MB")
    assert.equal(2 ^ 19, row:matmul(column):item())
    assert.equal(2 ^ 20, (row + row):sum())
  end)
end)

describe("tensors on different devices", function()
  local host, device = st.ones(2, 2), st.ones(2, 2):to "cuda"

  for name, combine in pairs {
    ["a sum"] = getmetatable(host).__add,
    ["a comparison"] = host.gt,
    ["a product"] = host.matmul,
  } do
    it("are refused in " .. name, function()
      support.assert_refused(function()
        combine(host, device)
      end, "on cpu", "on cuda", "move it with :to(")
      support.assert_refused(function()
        combine(device, host)
      end, "on cpu", "on cuda")
    end)
  end

  it("are not joined", function()
    support.assert_refused(function()
      st.cat({ device, host }, 1)
    end, "cpu", "cuda", ":to(")
  end)
end)

if not cuda.is_shim then
  return
end

describe("a small card", function()
  local function assert_runs(megabytes, script, threads)
    local environment = { STRIATE_SHIM_MEGABYTES = megabytes, STRIATE_THREADS = threads or "2" }
    local result = support.run { environment = environment, "-e", script }
    assert.same({ status = 0, output = "", errors = "" }, result)
  end

  -- The pairs alone take 1.2 MB, and their maps many times that.
  local PREPARE = [[
    inputs = require "spec.support.inputs"
    few = inputs.pairs(4, 32, 32)
    data = few:select((st.arange(144) % 4 + 1):totable())
    model = inputs.model():fit(few)
    expected = model:encode(data)
    model:to "cuda"
    function check()
      require("spec.support.assertions").assert_close(model:encode(data), expected)
    end
  ]]

  it("makes room by freeing dropped and cached tensors", function()
    assert_runs(8, "for size = 1, 24 do st.zeros(size, 2 ^ 16):to 'cuda' end")
  end)

  it("encodes a dataset that is larger than itself", function()
    assert_runs(1, PREPARE .. "check()")
  end)

  it("splits its batches when tensors have taken their room", function()
    local script = PREPARE .. "held = st.zeros(15, 2 ^ 18):to 'cuda' check()"
    assert_runs(16, script)
    assert_runs(16, script, "6") -- so many that they also take each other's
  end)

  it("refuses an image that cannot fit, and then encodes others", function()
    local script = [[
      local huge = st.dataset.tensors(st.rand({ 1, 600, 600 }, 1), st.rand({ 1, 600, 600 }, 2))
      local succeeded, message = pcall(model.encode, model, huge)
      assert(not succeeded and message:find "out of GPU memory", message)
      check()]]
    assert_runs(2, PREPARE .. script)
  end)
end)
