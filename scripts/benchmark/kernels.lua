---The hot kernels' times, beside the least that the machine's arithmetic and memory would allow.
local measure = require "measure"
local st = require "striate"
local stack = require("stereo").stack

local PAIRS, GABOR_PRODUCTS, TEMPLATE_UNITS = 16, 133, 64
local TRANSFORM_PRODUCTS = 128 * 128 * (4 + 2 * 13) -- a point takes 4 to filter and 13 each way

---@return { products: number, bytes: number } rates a second, of BLAS and of a large copy
local function measure_limits()
  local matrix = st.rand({ 2048, 2048 }, 1):to(st.device())
  local source, target = st.ones(2 ^ 26):to(st.device()), st.ones(2 ^ 26):to(st.device())
  return {
    products = 2048 ^ 3 / measure.best(function()
      matrix:matmul(matrix)
    end),
    bytes = 8 * source:count() / measure.best(function()
      target:copy(source)
    end),
  }
end

---@param map striate.Map
---@param weigh? fun(activity: striate.Tensor, spacing: number): number
---@return number total over both eyes; the count of units, if there is no `weigh`
local function total(map, weigh)
  local sum = 0
  for level = 1, map.levels do
    local activity = map:activity(level)
    sum = sum + 2 * (weigh and weigh(activity, map:spacing(level)) or activity:count())
  end
  return sum
end

---Multiply-adds, and floats read and written, for one pair.
---@param stages table<string, striate.Map>
---@return table<string, number[]>
local function count_stereo(stages)
  local pixels, s1, c1, s2 =
    total(stages.Pyramid), total(stages.S1), total(stages.C1), total(stages.S2)
  local taps = total(stages.Pyramid, function(activity, spacing)
    return activity:count() * 2 * spacing * (spacing + 1)
  end)
  -- A term of a match takes five operations; a winner has nine at each shift.
  local matching = total(stages.C1, function(activity, spacing)
    return activity:gt(0.02):sum() * 5 * 9 * (2 * math.ceil(50 / spacing) + 1)
  end)
  return {
    Pyramid = { taps, 2 * 256 * 256 + pixels },
    S1 = { GABOR_PRODUCTS * s1 / 4, pixels + s1 },
    C1 = { 4 * s1, s1 + c1 },
    D1 = { matching, 3 * c1 },
    S2 = { TEMPLATE_UNITS * s2, 2 * c1 + s2 },
  }
end

---@param limits { products: number, bytes: number }
---@param name string
---@param seconds number
---@param counts number[]
local function report(limits, name, seconds, counts)
  local arithmetic, memory = counts[1] / limits.products, 4 * counts[2] / limits.bytes
  print(("%-12s %10.2f %10.2f %10.2f"):format(name, 1e3 * seconds, 1e3 * arithmetic, 1e3 * memory))
end

---@param limits { products: number, bytes: number }
---@param source striate.Dataset
local function report_stereo(limits, source)
  local data = stack(source, PAIRS)
  local model = st.presets.stereo({}):fit(data, { check = false })
  local counts = count_stereo(model:forward(data:get(1)))
  local profiles = { model:profile(data), model:profile(data), model:profile(data) }
  for i, entry in ipairs(profiles[1]) do
    if counts[entry.name] then
      local seconds = math.min(entry.seconds, profiles[2][i].seconds, profiles[3][i].seconds)
      report(limits, entry.name, seconds / PAIRS, counts[entry.name])
    end
  end
end

---@param settings bench.Settings
return function(settings)
  local limits = measure_limits()
  print(
    ("%.0f G multiply-adds and %.0f GB a second"):format(limits.products / 1e9, limits.bytes / 1e9)
  )
  print(("%-12s %10s %10s %10s"):format("ms", "measured", "arithmetic", "memory"))
  report_stereo(
    limits,
    settings.pairs and st.dataset.stereo(settings.pairs) or st.stimuli.solids {}
  )

  local images = st.rand({ 32, 128, 128 }, 1):to(st.device())
  local model = st.model { st.ICA { weights = st.randn({ 384, 1, 20, 20 }, 1) }, st.Population {} }
  local seconds = measure.best(function()
    model:encode(images)
  end)
  -- Four images share each read of the 192 spectra.
  report(limits, "Population", seconds / 32, { 192 * TRANSFORM_PRODUCTS, 192 * 2 * 128 * 128 / 4 })
end
