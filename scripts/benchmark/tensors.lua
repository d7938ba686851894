---Tensor operations on large and on small arrays, beside NumPy. The peer has the same names.
local measure = require "measure"
local peers = require "peers"
local st = require "striate"

---Each takes two square matrices.
local OPERATIONS = {
  {
    "a + b",
    function(a, b)
      return a + b
    end,
  },
  {
    "a * row",
    function(a, b)
      return a * b[1]
    end,
  },
  {
    "a + transposed",
    function(a, b)
      return a + b:transpose()
    end,
  },
  {
    "exp",
    function(a)
      return a:exp()
    end,
  },
  {
    "log",
    function(a)
      return a:log()
    end,
  },
  {
    "tanh",
    function(a)
      return a:tanh()
    end,
  },
  {
    "sin",
    function(a)
      return a:sin()
    end,
  },
  {
    "power",
    function(a)
      return a ^ 1.5
    end,
  },
  {
    "where",
    function(a, b)
      return a:gt(b):where(a, b)
    end,
  },
  {
    "sum",
    function(a)
      return a:sum()
    end,
  },
  {
    "sum down",
    function(a)
      return a:sum(1)
    end,
  },
  {
    "std across",
    function(a)
      return a:std(2)
    end,
  },
  {
    "max down",
    function(a)
      return a:max(1)
    end,
  },
  {
    "argmax across",
    function(a)
      return a:argmax(2)
    end,
  },
  {
    "median across",
    function(a)
      return a:median(2)
    end,
  },
  {
    "sort across",
    function(a)
      return a:sort(2)
    end,
  },
  {
    "top 6 across",
    function(a)
      return a:topk(6, 2)
    end,
  },
  {
    "transposed copy",
    function(a)
      return a:transpose():clone()
    end,
  },
  {
    "join",
    function(a, b)
      return st.cat({ a, b }, 2)
    end,
  },
  {
    "product",
    function(a, b)
      return a:matmul(b)
    end,
  },
  {
    "normal noise",
    function(a)
      return st.randn(a:shape())
    end,
  },
}

---@param settings bench.Settings
---@param side integer
---@param calls integer in one timing
local function time_operations(settings, side, calls)
  local a = st.rand({ side, side }, 1):to(settings.device)
  local b = st.rand({ side, side }, 2):to(settings.device)
  local peer = peers.run(settings, "tensors", { a = a, b = b, calls = st.tensor { calls } })
  for _, operation in ipairs(OPERATIONS) do
    local name, work = unpack(operation)
    local seconds = measure.best(function()
      for _ = 1, calls do
        work(a, b)
      end
    end)
    measure.report(("%d x %d: %s"):format(side, side, name), seconds / calls, peer[name])
  end
end

---@param settings bench.Settings
return function(settings)
  time_operations(settings, 2000, 4)
  time_operations(settings, 32, 2000)
end
