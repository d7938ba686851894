---Other orders of layers, planned as a whole, beside the sum of their layers called one by one.
local measure = require "measure"
local st = require "striate"

local PAIRS = 8

local S1, D1, C1, S2, C2 = st.S1 {}, st.D1 {}, st.C1 {}, st.S2 {}, st.C2 {}
local ICA = st.ICA { filters = 16, size = 5, patches = 5000, iterations = 5 }
local SQUARE_ROOT = st.Lambda {
  function(activity)
    return activity:sqrt()
  end,
}

local ORDERS = {
  { S1, D1, C1, S2, st.C1 { size = 4, stride = 2 }, S2, C2 },
  { S1, C1, ICA, st.Population {} },
  { ICA, D1, C1, C2 },
  { S1, C1, D1, S2, C2 },
  { S1, D1, S2, C2 },
  { S1, D1, C1, st.Branch { { S2, C2 }, { st.Population {} } } },
  { S1, SQUARE_ROOT, C1, C2 },
}

return function()
  local data = st.stimuli.solids({ count = PAIRS / 2 }):cache(st.device())
  for _, order in ipairs(ORDERS) do
    local model, types = st.model({ st.Pyramid {}, unpack(order) }):fit(data), {}
    for i, item in ipairs(order) do
      types[i] = item.type
    end
    local together = measure.best(function()
      model:encode(data):to "cpu"
    end)
    local alone = measure.best(function()
      for i = 1, PAIRS do
        model:forward(data:get(i))
      end
    end)
    local peer = { seconds = alone / PAIRS, method = "layer by layer" }
    measure.report(table.concat(types, " "), together / PAIRS, peer)
  end
end
