local process = require "spec.support.process"
local st = require "striate"
local support = require "spec.support"

describe("random calls", function()
  it("work or are refused in one line, and never crash", function()
    local folder = support.temporary_folder()
    local result = process.run {
      support.root .. "/spec/calls/random.lua",
      "1",
      "2000",
      folder = folder,
      environment = { STRIATE_THREADS = "1", ASAN_OPTIONS = "allocator_may_return_null=1" },
    }
    local last_call = support.read_file(folder .. "/calls.log"):match "([^\n]*)\n$"
    assert.equal(0, result.status, ("%s\nin %s"):format(result.errors:sub(-2000), last_call))
    assert.is_nil(result.output:match "FAULT.-\n.-\n")
    assert.is_true(tonumber(result.output:match "(%d+) calls worked") > 500)
  end)
end)

describe("a view", function()
  it("outlives the tensor, map or dataset that it came from", function()
    local function ramp()
      return st.arange(24):reshape(2, 3, 4)
    end
    local views = {
      ramp():transpose():transpose()[2],
      st.map({ left = { { activity = ramp() } } }):activity()[2],
    }
    local data = st.dataset.tensors(ramp()):select { 2 }
    collectgarbage()
    for _ = 1, 20 do
      st.full({ 24 }, -1) -- would take over a freed block
    end
    for _, view in ipairs { data:get(1), unpack(views) } do
      support.assert_identical(view, ramp()[2])
    end
  end)
end)

describe("a refusal", function()
  it("stays one short line, whatever it quotes", function()
    support.assert_refused(function()
      st.S1 { ["two\nlines\0"] = 1 }
    end, "'two\\nlines\\000'")
    local message = support.assert_refused(function()
      st.S1 { size = st.zeros(100000):totable() }
    end, "size must be", "try size = 11")
    assert.is_true(#message < 1200)
  end)

  it("names a table that contains itself", function()
    local cyclic = {}
    cyclic[1] = cyclic
    local Keeper = st.layer.define {
      name = "Keeper",
      input = "vector",
      options = { list = {} },
      fit = function()
        return { value = cyclic }
      end,
      forward = print,
    }
    support.assert_refused(function()
      Keeper { list = cyclic }
    end, "contains itself")
    support.assert_refused(function()
      st.model({ Keeper {} }):fit(st.eye(2))
    end, "contains itself")
    support.assert_refused(function()
      st.zeros(cyclic)
    end, "contains itself")
  end)

  it("comes before a result that Lua could not hold", function()
    support.assert_refused(function()
      st.zeros(2 ^ 40, 0):totable()
    end, "too large")
    assert.same({ 2 ^ 40, 0 }, st.zeros(2 ^ 40, 0):flip(1):shape())
    local rows = st.arange(2 ^ 16 + 1):unsqueeze(2)
    support.assert_refused(function()
      st.eval.retrieval(rows, rows:flatten():gt(9), { k = 2 ^ 16 }) -- just over 2^32 neighbours
    end, "too many")
  end)
end)
