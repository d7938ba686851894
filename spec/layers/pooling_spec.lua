local inputs = require "spec.support.inputs"
local maps = require "spec.plain.maps"
local parity = require "spec.support.parity"
local plain = require "spec.plain.pooling"
local st = require "striate"
local support = require "spec.support"

local SHAPE =
  { features = 2, disparity = true, { 21, 38 }, { 17, 30 }, { 11, 24 }, { 9, 20 }, { 7, 14 } }
local stereo = inputs.noise_map(SHAPE)
local one_eye = { left = inputs.noise_map({ features = 5, { 13, 20 }, { 11, 16 } }).left }

---Few distinct activities, so that most maxima are shared.
local tied = maps.each_level(stereo, 1, function(level)
  local activity = (st.tensor(level.activity):gt(0.7) * 0.5):totable()
  return { spacing = level.spacing, activity = activity, disparity = level.disparity }
end)

parity.on_each_device("C1", function()
  local check = parity.checker("C1", plain.C1)

  for name, options in pairs {
    ["its defaults"] = {},
    ["the largest disparity"] = { carry = "max" },
    ["one scale"] = { scales = 1 },
    ["three scales"] = { scales = 3, size = 8, stride = 3 },
    ["all scales at once"] = { scales = 5, size = 12, stride = 4 },
    ["an even stride, which leaves half a cell over"] = { size = 6, stride = 4 },
    ["an odd size"] = { size = 7, stride = 2 },
    ["gaps between windows"] = { size = 3, stride = 7 },
    ["windows of one cell"] = { size = 1, stride = 1, scales = 1 },
    ["a window as tall as the level"] = { size = 21 },
  } do
    it("agrees with " .. name, function()
      check(options, stereo)
    end)
  end

  it("pools one eye, with no disparity", function()
    check({}, one_eye)
  end)

  it("pools negative activity", function()
    check({ size = 2, stride = 2, scales = 1 }, {
      left = { { spacing = 1, activity = (st.rand({ 2, 5, 9 }, 1) - 2):totable() } },
    })
  end)

  it("carries the first of equal winners, by level, row and column", function()
    check({ size = 4, stride = 3 }, tied)
  end)

  it("has the documented sizes behind the default Pyramid and S1", function()
    local levels = {}
    for k, size in ipairs { 246, 204, 170, 142, 118, 96, 80, 66, 54, 42 } do
      levels[k] = { spacing = 2 ^ ((k - 1) / 4), activity = st.zeros(1, 10, size) }
    end
    local result = st.C1 {}(st.map { left = levels })
    local sizes = maps.list(result.levels, function(level)
      return result:activity(level):shape()[3]
    end)
    assert.are.same({ 47, 39, 33, 27, 21, 17, 15, 11, 9 }, sizes)
  end)
end)

parity.on_each_device("C2", function()
  local check = parity.checker("C2", plain.C2)

  it("agrees with its plain version", function()
    check({}, stereo)
    check({ carry = "max", gain = 0.5 }, stereo)
    check({ weighting = "none" }, stereo)
    check({ gain = 1 }, tied)
    check({}, one_eye)
  end)

  it("looks only near each template's origin, in place and in scale", function()
    -- Activity rises to the right, downwards and with the level, so each limit shows.
    local levels = maps.list(4, function(k)
      local side = 40 / 2 ^ (k - 1)
      local activity = maps.volume(3, side, side, function(_, y, x)
        return 10000 * k + 100 * y + x
      end)
      return { spacing = 2 ^ (k - 1), activity = activity }
    end)
    local origins = st.tensor { { 1, 0.5, 0.25 }, { 3, 0.02, 0.98 }, { 9, 0.5, 0.5 } }
    local function pooled(reach, scales)
      local layer = st.C2 { reach = reach, scales = scales, origins = origins }
      return parity.run(layer, { left = levels })
    end
    support.assert_identical(pooled(0.1, 0), { 12414, 30110, 40303 })
    support.assert_identical(pooled(0.1, 1), { 21207, 40105, 40303 })
    support.assert_identical(pooled(nil, 0), { 14040, 31010, 40505 })
    support.assert_identical(pooled(0, 0)[2], 30110)
  end)

  it("finds each sampled template in its own image, however short its reach", function()
    local model = inputs.model { C2 = { reach = 0, scales = 0 } }
    local data = inputs.pairs(3, 31, 46)
    local rows = model:fit(data):encode(data)
    for k, source in ipairs(model:layer("S2").source) do
      support.assert_close(rows:get(source.image, source.eye == "left" and k or 10 + k), 1)
    end
  end)

  it("takes its origins from the dictionary that it is put after", function()
    local data, limit = inputs.pairs(3, 31, 46), { reach = 0, scales = 0 }
    local model = inputs.model({ C2 = limit }):fit(data)
    local other = inputs.model({ C2 = limit }):fit(data, { seed = 2 }):layer "C2"
    for _, c2 in ipairs { st.C2(limit), other, other:frozen() } do
      local layers = { unpack(model.layers) }
      layers[7] = c2
      support.assert_identical(st.model(layers):encode(data), model:encode(data))
    end
  end)

  it("refuses a limit that has no origins to count from", function()
    support.assert_refused(function()
      st.model { st.S1 {}, st.C2 { reach = 0.1 } }
    end, "C2 (layer 2)", "put an S2 before it")
    support.assert_refused(function()
      st.C2 { origins = st.ones(2, 3) }
    end, "no effect without reach or scales")
    support.assert_refused(function()
      parity.run(st.C2 { reach = 0.1, origins = st.ones(3, 3) }, stereo)
    end, "origins of 3 templates")
  end)

  it("takes an earlier unit within a relative 1e-5 of the maximum as the winner", function()
    local row = { 0.49998, 0.499998, 0.5, disparity = { 1, 2, 3 } }
    local result = check({ gain = 1, weighting = "none" }, inputs.row_map(row))
    support.assert_identical(result, { 0.5, 2 })
  end)
end)

parity.on_each_device("Flatten", function()
  local check = parity.checker("Flatten", plain.Flatten)

  it("agrees with its plain version", function()
    check({}, stereo)
    check({ gain = 0.25, weighting = "none" }, stereo)
    check({}, one_eye)
  end)
end)
