local inputs = require "spec.support.inputs"
local maps = require "spec.plain.maps"
local parity = require "spec.support.parity"
local st = require "striate"
local support = require "spec.support"

local RANGE = 5 -- that of inputs.model
local data = inputs.pairs(2, 31, 46)

local function check(model, images)
  parity.assert_plan_agrees(model:fit(images), images, RANGE)
end

parity.on_each_device("a plan", function()
  for name, changes in pairs {
    ["the usual chain"] = {},
    ["the largest disparity"] = {
      C1 = { carry = "max" },
      C2 = { carry = "max", weighting = "none" },
    },
    ["matching over rows"] = {
      D1 = { rows = 2, range = { -1, RANGE } },
      D2 = { rows = 1, window = 2 },
    },
    ["many templates"] = { S2 = { templates = 70, size = 2, mismatch = 0 } },
    ["three scales"] = {
      S1 = { orientations = 3, normalize = "l2" },
      C1 = { scales = 3, size = 5, stride = 2 },
    },
  } do
    it("agrees with single layers for " .. name, function()
      check(inputs.model(changes), data)
    end)
  end

  it("agrees with single layers for one eye", function()
    check(inputs.model(), data:mono())
  end)

  local s1, d1 = st.S1 { size = 5, wavelength = 3, sigma = 2 }, st.D1 { range = RANGE }
  local c1, s2 = st.C1 { size = 4, stride = 3, scales = 1 }, st.S2 { templates = 3, size = 2 }
  for name, layers in pairs {
    ["matching on pixels"] = { d1, c1, st.C2 {} },
    ["matching after pooling"] = { s1, c1, d1, st.C2 {} },
    ["matching straight into C2"] = { s1, d1, st.C2 {} },
    ["pooling twice"] = { s1, d1, c1, c1, st.Flatten {} },
    ["templates with no pooling before them"] = { s1, d1, s2, st.C2 {} },
    ["two dictionaries"] = { s1, d1, c1, s2, st.D2 {}, c1, s2, st.D2 {}, st.C2 {} },
  } do
    it("agrees with single layers for " .. name, function()
      check(st.model(layers), data)
    end)
  end

  it("gives the same bits whatever the batch and the number of threads", function()
    local images = inputs.pairs(5, 24, 29)
    local threads = st.threads()
    finally(function()
      st.threads(threads)
    end)
    st.threads(1)
    local together = inputs.model():fit(images):encode(images)
    st.threads(3)
    local model = inputs.model():fit(images)
    support.assert_identical(model:encode(images), together)
    support.assert_identical(model:encode(images:select { 4 })[1], together[4])
    support.assert_identical(model:encode(images:select { 5, 2 }), together:index(1, { 5, 2 }))
  end)

  it("batches images of different sizes", function()
    local folder = support.temporary_folder()
    local files = maps.list(3, function(i)
      local pair = { inputs.pair(18 + 7 * i, 50 - 9 * i, i) }
      return maps.list(2, function(eye)
        local path = ("%s/%d-%d.png"):format(folder, i, eye)
        st.image.write(path, st.tensor(pair[eye]))
        return path
      end)
    end)
    local mixed = st.dataset.files(files)
    local model = inputs.model():fit(mixed)
    local rows = model:encode(mixed)
    for i = 1, mixed.size do
      support.assert_identical(model:encode(mixed:select { i })[1], rows[i])
    end
    support.assert_refused(function()
      model:encode(mixed, { stage = "C1" })
    end, "1-1.png", "2-1.png")
  end)
end)

describe("encoding", function()
  it("needs no more memory for more images, beyond the result", function()
    local function peak(count)
      local result = support.run {
        "--threads=1", -- with more, the peak depends on how their scratch happens to overlap
        "-e",
        [[collectgarbage "stop" -- or the peak would depend on when the fit's leavings are freed
          local model = st.presets.stereo{ templates = 4 }
          local pair = st.stimuli.solids{ task = "shape", count = 1 }:select{ 1 }:cache()
          local copies = {}
          for i = 1, ]] .. count .. [[ do copies[i] = 1 end
          model:fit(pair):encode(pair:select(copies))
          print(st.memory().peak)]],
      }
      return assert(tonumber(result.output), result.errors)
    end
    local image_bytes = 4 * 256 * 256
    assert.is_true(peak(160) - peak(40) < image_bytes)
  end)
end)
