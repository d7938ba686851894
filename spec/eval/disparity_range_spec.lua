local check_range = require "striate.model.range_check"
local st = require "striate"
local support = require "spec.support"

local assert_close, assert_refused = support.assert_close, support.assert_refused

---Random dots of 64 x `columns` whose upper and lower halves have the two disparities.
local function stereogram(upper, lower, columns)
  columns = columns or 200
  local dots = st.rand({ 64, columns + 200 }, 1)
  local function half(first, disparity)
    return dots:narrow(1, first, 32):narrow(2, 101 + disparity, columns)
  end
  local left, right = dots:narrow(2, 101, columns), st.cat { half(1, upper), half(33, lower) }
  return st.dataset.tensors(left:reshape(1, 64, columns), right:reshape(1, 64, columns))
end

local blank = st.dataset.tensors(st.full({ 2, 40, 40 }, 0.3), st.full({ 2, 40, 40 }, 0.3))

describe("eval.disparity_range", function()
  it("covers the disparities, with little to spare", function()
    assert.same({ -7, 23 }, { st.eval.disparity_range(stereogram(-4, 20), { size = false }) })
  end)

  it("answers in base pixels, also for images that it shrinks", function()
    local data = stereogram(40, 40, 600)
    for scale, size in pairs { [0.5] = 32, [2] = { 10, 1200 }, [1] = false } do
      local low, high = st.eval.disparity_range(data, { size = size })
      assert.is_true(low < 40 * scale and 40 * scale < high)
      assert_close({ low, high }, { 40 * scale, 40 * scale }, 2 * scale + 1)
    end
  end)

  for _, device in ipairs(st.devices()) do
    it("agrees with the truth of solids kept on " .. device, function()
      local data = st.stimuli.solids { task = "distance", count = 4 }
      local least, most = 0, 0
      for i = 1, data.size do
        least, most = math.min(least, data:truth(i):min()), math.max(most, data:truth(i):max())
      end
      assert_close({ st.eval.disparity_range(data:cache(device)) }, { least, most }, 3)
    end)
  end

  it("refuses single images, and pairs with nothing to match", function()
    assert_refused(function()
      st.eval.disparity_range(blank:mono())
    end, "takes pairs")
    assert_refused(function()
      st.eval.disparity_range(blank)
    end, "too few edges")
  end)
end)

describe("the check of a model's range", function()
  it("gives the range that would do", function()
    local data = stereogram(15, 30)
    local range = ("use range = {%d, %d}"):format(st.eval.disparity_range(data, { size = false }))
    assert_refused(function()
      check_range(data, false, -10, 10, "D1")
    end, "D1: most disparities lie outside", range, "check = false")
  end)

  it("sees swapped eyes if the range is one-sided", function()
    assert_refused(function()
      check_range(stereogram(-3, -8), false, 0, 10, "D1")
    end, "look swapped")
    assert_refused(function()
      check_range(stereogram(3, 8), false, -10, 0, "D1")
    end, "look swapped")
  end)

  it("names a pair whose eyes differ in size", function()
    local folder = support.temporary_folder()
    st.image.write(folder .. "/left.png", st.zeros(20, 30))
    st.image.write(folder .. "/right.png", st.zeros(20, 31))
    assert_refused(function()
      check_range(st.dataset.stereo(folder), 256, -10, 10, "D1")
    end, "left.png", "20 x 30 and 20 x 31")
  end)

  it("passes solids, equal eyes, and blank, tiny or unrelated images", function()
    for seed = 1, 10 do
      check_range(
        st.stimuli.solids { task = "distance", count = 1, seed = seed },
        256,
        -10,
        10,
        "D1"
      )
    end
    check_range(stereogram(0, 0), 256, 0, 10, "D1")
    check_range(blank, 256, 5, 10, "D1")
    for _, shape in ipairs { { 2, 3, 3 }, { 1, 1, 700 }, { 4, 100, 100 } } do
      check_range(st.dataset.tensors(st.rand(shape, 1), st.rand(shape, 2)), 256, 5, 10, "D1")
    end
  end)
end)
