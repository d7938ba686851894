-- Divisive normalisation that learns its weights: each feature is divided by the size that the
-- other features at its place lead one to expect of it.
--
--     y_i = x_i / sqrt(floor_i + sum_j w_ij x_j²),   w_ii = 0
local st = require "striate"

return st.layer.define {
  name = "Divisive",
  help = "Divides each feature by what the others predict of it.",
  options = { patches = 20000, steps = 200 },

  -- The weights under which x_i is likeliest as a Gaussian of that variance. Each step multiplies
  -- them by a positive factor, so none turns negative.
  fit = function(self, input)
    local energy = input:sample({ count = self.patches }):reshape(self.patches, -1) ^ 2
    local features, device = energy:size(2), energy:device()
    local weights = ((1 - st.eye(features)) / features):to(device)
    local floor = energy:mean(1) + 1e-12
    local least_floor = floor / 100 -- or blank places would drive it to 0
    for _ = 1, self.steps do
      local precision = 1 / (floor + energy:matmul(weights:transpose()))
      local excess = energy * precision * precision
      local pull, push = excess:transpose():matmul(energy), precision:transpose():matmul(energy)
      weights = weights * (pull / (push + 1e-12)):sqrt()
      floor = (floor * (excess:sum(1) / precision:sum(1)):sqrt()):maximum(least_floor)
    end
    return { weights = weights, floor = floor }
  end,

  forward = function(self, map)
    return map:transform(function(activity)
      local energy = (activity * activity):reshape(activity:size(1), -1)
      local expected = self.floor:unsqueeze(2) + self.weights:matmul(energy)
      return activity / expected:sqrt():reshape(activity:shape())
    end)
  end,
}
