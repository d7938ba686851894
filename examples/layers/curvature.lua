-- A layer whose features are tuned to how strongly a surface bends in depth.
--
-- It fits a quadratic to the disparities in each window. Windows that face the viewer, as the wall
-- does, and those that no quadratic fits, as at an outline, are silent.
local st = require "striate"

---1, x, y, x², y² and xy over a window, made orthonormal.
---@param size integer
---@return striate.Tensor filters
---@return number[] norms what each was divided by
local function quadratics(size)
  local one = st.ones(size, size)
  local x = one * st.linspace(-1, 1, size)
  local y, xx = x:transpose(), x * x - (x * x):mean()
  local filters, norms = { one, x, y, xx, xx:transpose(), x * y }, {}
  for i, filter in ipairs(filters) do
    norms[i] = filter:norm()
    filters[i] = filter / norms[i]
  end
  return st.stack(filters):unsqueeze(2), norms
end

---One disparity for each place of the finest level: the mean of its features', by their activity.
---@param map striate.Map
---@return striate.Tensor
local function surface_of(map)
  local activity = map:activity(1)
  local disparity = assert(map:disparity(1), "it needs disparity; put it after D1, and use pairs")
  return (activity * disparity):sum(1) / (activity:sum(1) + 1e-6)
end

return st.layer.define {
  name = "Curvature",
  help = "Gives features that are tuned to the curvature of the surface.",
  options = {
    size = 23, -- of the window, in cells
    roughness = 0.2, -- the most that the fit may miss by: root mean square, in pixels
    slant = 0.08, -- the least that the fitted plane must vary, in the same unit
    bends = { 0.02, 0.6 }, -- the least and most preferred: pixels from the window's centre to its side
    features = 8,
  },

  forward = function(self, map)
    local surface, size = surface_of(map), self.size
    local filters, norms = quadratics(size)
    local fit = st.layer.correlate(surface, filters) --[[@as striate.Tensor]]
    local energy = st.layer.correlate(surface * surface, filters:narrow(1, 1, 1))[1] * size
    local is_smooth = (energy - (fit * fit):sum(1)):lt((self.roughness * size) ^ 2)
    local is_slanted = (fit[2] ^ 2 + fit[3] ^ 2):gt((self.slant * size) ^ 2)

    -- The larger eigenvalue, in size, of a·x² + b·y² + 2c·xy.
    local a, b, c = fit[4] / norms[4], fit[5] / norms[5], fit[6] / (2 * norms[6])
    local bend = ((a + b) / 2):abs() + (((a - b) / 2) ^ 2 + c * c):sqrt()

    local least, most = unpack(self.bends)
    local steps = (bend:clamp(least, most) / least):log() / math.log(most / least)
    local preferred = st.linspace(0, 1, self.features):reshape(-1, 1, 1):to(bend:device())
    local misses = (steps - preferred) * (self.features - 1) ---@type striate.Tensor
    local tuning = (misses * misses / -2):exp()
    local activity = tuning * (is_smooth * is_slanted)
    return st.map { left = { { activity = activity, spacing = map:spacing(1) } } }
  end,
}
