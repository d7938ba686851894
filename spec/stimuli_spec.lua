local st = require "striate"
local support = require "spec.support"

local assert_close, assert_identical = support.assert_close, support.assert_identical

local function dot(a, b)
  return a[1] * b[1] + a[2] * b[2] + a[3] * b[3]
end

---The depth at which a ray of the left eye meets the solid, found by walking along it.
local function march(solid, stage, row, column)
  local middle = (stage.side + 1) / 2
  local across = (column - middle) / stage.focal_length + stage.eye_offset / stage.fixation
  local up = (middle - row) / stage.focal_length
  local centre, axes = solid.centre, solid.axes
  for z = 5, 13, 0.001 do
    local point = { z * across - stage.eye_offset - centre[1], z * up - centre[2], z - centre[3] }
    local x, y, w = dot(point, axes[1]), dot(point, axes[2]), dot(point, axes[3])
    local radius = solid.shape == "cube" and math.max(math.abs(x), math.abs(w))
      or math.sqrt(x * x + w * w)
    if math.max(radius, math.abs(y)) <= solid.half_size then
      return z
    end
  end
end

describe("stimuli.solids", function()
  it("follows its seed, whatever the count", function()
    local data = st.stimuli.solids { count = 2, seed = 4 }
    assert.same({ "cube", "cylinder", "cube", "cylinder" }, data.labels)
    assert_identical(data:get(2), st.stimuli.solids({ count = 1, seed = 4 }):cache():get(2))
    assert.is_true((data:get(2) - st.stimuli.solids({ seed = 5 }):get(2)):abs():max() > 0.1)
  end)

  it("gives the true disparity, also after a selection", function()
    local solids, stage = st.stimuli.solid_scenes { count = 1 }
    local data = st.stimuli.solids({ count = 1 }):select({ 2, 1 }):cache()
    local scale = 2 * stage.eye_offset * stage.focal_length
    for i, solid in ipairs(solids) do
      local disparity, mask = data:truth(3 - i)
      for row = 60, 200, 20 do
        for column = 60, 200, 20 do
          local z = march(solid, stage, row, column)
          assert.equal(z and 1 or 0, mask:get(row, column))
          assert_close(
            disparity:get(row, column),
            z and scale / z - scale / stage.fixation or 0,
            0.01
          )
        end
      end
    end
  end)

  it("shows the right eye the same solid, shifted by its disparity", function()
    local data = st.stimuli.solids { task = "distance", count = 2 }
    local columns = st.arange(256)
    local function centre(image)
      local solid = image:gt(0.17)
      return (solid * columns):sum() / solid:sum()
    end
    for i = 1, data.size do
      local left, right = data:get(i)
      local disparity, mask = data:truth(i)
      assert_close(left:get(1, 1), 0.1)
      assert_close(left:gt(0.17):sum(), mask:sum(), { relative = 0.05 })
      -- The outline lies farther off than the surface within it, by up to the solid's radius.
      assert_close(centre(left) - centre(right), disparity:sum() / mask:sum() - 1.5, 1.5)
    end
  end)

  it("makes far solids look smaller only with size_cue", function()
    local function far_to_near(size_cue)
      local sums = { near = 0, far = 0 }
      for _, solid in
        ipairs(st.stimuli.solid_scenes { task = "distance", count = 1000, size_cue = size_cue })
      do
        local class = solid.name:match "%a+"
        sums[class] = sums[class] + solid.half_size / solid.centre[3]
      end
      return sums.far / sums.near
    end
    assert_close({ far_to_near(false), far_to_near(true) }, { 1, 0.8 }, 0.03)
  end)
end)

describe("stimuli.leaves", function()
  it("draws grey scenes that follow the seed", function()
    local data = st.stimuli.leaves { count = 1, seed = 3 }
    assert.same({ "discs", "blocks", "upright", "lying" }, data.labels)
    local image = data:get(2)
    assert.same({ 128, 128 }, image:shape())
    assert.is_true(image:min() >= 0 and image:max() <= 1)
    assert_identical(image, data:cache():get(2))
    assert.is_true((image - st.stimuli.leaves():get(2)):abs():mean() > 0.1)
  end)

  it("has more upright edges in its upright scenes than in its lying ones", function()
    local data = st.stimuli.leaves { count = 10, size = 64 }
    local function change(image, dim)
      return (image:narrow(dim, 1, 63) - image:narrow(dim, 2, 63)):abs():mean()
    end
    local lean = { discs = 0, blocks = 0, upright = 0, lying = 0 }
    for i, label in ipairs(data.labels) do
      lean[label] = lean[label] + math.log(change(data:get(i), 2) / change(data:get(i), 1)) / 10
    end
    assert.is_true(lean.upright > 0.3 and lean.lying < -0.3 and math.abs(lean.discs) < 0.1)
  end)
end)

describe("solids of random dots", function()
  local function dots(surface)
    return st.stimuli.solids { task = "distance", count = 1, seed = 3, surface = surface }
  end

  ---The correlation of the solid's pixels with the right eye's, at its disparity plus `miss`.
  local function agreement(data, miss)
    local left, right = data:get(1)
    local disparity, mask = data:truth(1)
    local seen = { {}, {} }
    for row = 60, 200 do
      for column = 60, 200 do
        if mask:get(row, column) == 1 then
          local shift = math.floor(disparity:get(row, column) + 0.5) + miss
          table.insert(seen[1], left:get(row, column))
          table.insert(seen[2], right:get(row, column - shift))
        end
      end
    end
    return 1 - st.eval.rdm(st.tensor(seen)):get(1, 2)
  end

  it("match at the true disparity alone, and inversely if anticorrelated", function()
    assert.is_true(agreement(dots "dots", 0) > 0.8)
    assert.is_true(math.abs(agreement(dots "dots", 5)) < 0.1)
    assert.is_true(agreement(dots "anticorrelated", 0) < -0.8)
  end)

  it("show one eye nothing of the solid", function()
    local function pair(size_cue)
      return { st.stimuli.solids({ size_cue = size_cue, surface = "dots" }):get(1) }
    end
    local scaled, unscaled = pair(false), pair(true)
    assert_identical(scaled[1], unscaled[1])
    assert.is_false(scaled[2]:equal(unscaled[2]))
  end)
end)
