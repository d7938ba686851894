local inputs = require "spec.support.inputs"
local parity = require "spec.support.parity"
local st = require "striate"
local support = require "spec.support"

local SIZE = { 40, 52 }

local function fitted_model()
  return inputs.model():fit(inputs.pairs(2, unpack(SIZE)):mono())
end

describe("model:field", function()
  local model = fitted_model()

  it("adds up the windows on the finest level", function()
    local expected = { top = 2, left = 3, bottom = 8, right = 9, rows = 7, columns = 7 }
    assert.same(expected, model:field("S1", 1, 2, 3, { size = SIZE }))
  end)

  it("holds all the pixels that a unit depends on, and few others", function()
    local image, other = st.rand(SIZE, 1), st.rand(SIZE, 2)
    for _, unit in ipairs { { "S1", 3, 4, 9 }, { "C1", 2, 3, 5 }, { "S2", 1, 2, 6 } } do
      local stage, level, row, column = unpack(unit)
      local field = model:field(stage, level, row, column, { size = SIZE })
      local function change_outside(inset)
        local function window(pixels)
          local band = pixels:narrow(1, field.top + inset, field.rows - 2 * inset)
          return band:narrow(2, field.left + inset, field.columns - 2 * inset)
        end
        local changed = other:clone()
        window(changed):copy(window(image))
        local before, after = model:forward(image)[stage], model:forward(changed)[stage]
        local difference = (before:activity(level) - after:activity(level)):abs()
        return difference:max(1):get(row, column)
      end
      assert.is_true(change_outside(0) < 1e-6, stage)
      assert.is_true(change_outside(3) > 1e-5, stage)
    end
  end)

  it("adds the search for disparity, which a stereo S2 depends on", function()
    local size, left, right = { 40, 120 }, st.rand({ 40, 120 }, 1), st.rand({ 40, 120 }, 2)
    local stereo = inputs.model { D1 = { range = { -2, 9 }, rows = 1 }, S2 = { sigma = 3 } }
    stereo:fit(inputs.pairs(2, unpack(SIZE)), { check = false })
    local field = stereo:field("S2", 1, 4, 18, { size = size })
    local function change_outside(kept)
      local function window(pixels)
        return pixels:narrow(1, kept.top, kept.rows):narrow(2, kept.left, kept.columns)
      end
      local other_left, other_right = st.rand(size, 3), st.rand(size, 4)
      window(other_left):copy(window(left))
      window(other_right):copy(window(right))
      local before, after = stereo:forward(left, right), stereo:forward(other_left, other_right)
      return (before.S2:activity(1) - after.S2:activity(1)):abs():max(1):get(4, 18)
    end
    assert.is_true(change_outside(field.binocular) < 1e-6)
    assert.is_true(change_outside(field) > 1e-4)
    assert.is_true(field.binocular.columns < field.columns + 2 * 16)
  end)

  it("refuses a unit that is not there, or has no place", function()
    support.assert_refused(function()
      model:field("S1", 4, 1, 1)
    end, "no level 4", "1 to 3")
    support.assert_refused(function()
      model:field("C2", 1, 1, 1)
    end, "gives a vector")
  end)
end)

parity.on_each_device("model:maps", function()
  it("gives each item's map in turn: the last one, or that of a stage", function()
    local model, data, count = fitted_model(), inputs.pairs(7, 30, 33):mono(), 0
    for i, map in model:maps(data) do
      count = count + 1
      support.assert_close(map:activity(1), model:forward(data:get(i)).D2:activity(1))
    end
    assert.equal(7, count)
    assert.equal(4, select(2, model:maps(data, { stage = "C1" })()).features)
    support.assert_refused(function()
      model:maps(data, { stage = "C2" })
    end, "use model:encode")
  end)
end)
