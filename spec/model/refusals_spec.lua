local inputs = require "spec.support.inputs"
local parity = require "spec.support.parity"
local st = require "striate"
local support = require "spec.support"

local assert_refused = support.assert_refused
local data = inputs.pairs(2, 33, 42)

describe("a stereo layer refuses", function()
  local template = st.ones(2, 1, 3, 3)

  for _, case in ipairs {
    { "Pyramid", { step = 1 }, "step" },
    { "Pyramid", { size = 0 }, "size" },
    { "Pyramid", { size = { 8 } }, "size" },
    { "Pyramid", { size = true }, "size" },
    { "Pyramid", { levels = 0 }, "levels" },
    { "S1", { orientation = 4 }, "did you mean 'orientations'" },
    { "S1", { size = 2 }, "size" },
    { "S1", { sigma = 0 }, "sigma" },
    { "S1", { wavelength = 0 }, "wavelength" },
    { "S1", { phase = 0 / 0 }, "phase" },
    { "S1", { normalize = "L2" }, "'l2'" },
    { "D1", { range = { 5, -5 } }, "range" },
    { "D1", { range = -3 }, "range" },
    { "D1", { range = math.huge }, "range" },
    { "D1", { window = -1 }, "window" },
    { "D2", { rows = -1 }, "rows" },
    { "C1", { stride = 0 }, "stride" },
    { "C1", { carry = "mean" }, "'winner'" },
    { "S2", { sigma = -1 }, "sigma" },
    { "S2", { variance = 0 }, "variance" },
    { "S2", { mismatch = 1.5 }, "mismatch" },
    { "S2", { relative = -1 }, "relative" },
    { "S2", { activity = st.ones(2, 3, 3) }, "activity" },
    { "S2", { activity = st.cat { template, template * 0 } }, "template 3" },
    { "S2", { activity = template / 0 }, "finite" },
    { "S2", { activity = template, disparity = st.ones(2, 1, 4, 4) }, "disparity" },
    { "S2", { disparity = template }, "activity" },
    { "C2", { gain = "high" }, "gain" },
  } do
    local type, options, cause = unpack(case)
    it(("a bad option of %s (%s)"):format(type, cause), function()
      assert_refused(function()
        st[type](options)
      end, type, cause)
    end)
  end
end)

describe("a model is refused as it is built", function()
  local function assert_unbuildable(layers, ...)
    assert_refused(function()
      st.model(layers)
    end, ...)
  end

  it("with no layers, or with something else among them", function()
    assert_unbuildable({}, "layer")
    assert_unbuildable({ st.S1 {}, st.C1 }, "2")
  end)

  it("with a map layer behind a vector", function()
    assert_unbuildable({ st.S1 {}, st.C2 {}, st.C1 {} }, "C1", "C2")
  end)

  it("with a name used twice", function()
    assert_unbuildable({ st.S1 { name = "twin" }, st.C2 { name = "twin" } }, "twin")
  end)

  it("with more scales than levels", function()
    assert_unbuildable({ st.Pyramid { levels = 2 }, st.C1 { scales = 3 } }, "C1", "scales")
  end)

  it("with a window that no level holds", function()
    assert_unbuildable({ st.Pyramid { size = { 20, 20 } }, st.S1 { size = 21 } }, "S1", "21")
  end)
end)

describe("a model refuses", function()
  it("to run before it is fitted", function()
    assert_refused(function()
      inputs.model():encode(data)
    end, "S2", "fit")
    assert_refused(function()
      inputs.model():forward(data:get(1))
    end, "S2", "fit")
  end)

  it("an unknown stage, layer or option", function()
    local model = inputs.model()
    assert_refused(function()
      model:encode(data, { stage = "c1" })
    end, "'c1'", "'C1'")
    assert_refused(function()
      model:layer "V4"
    end, "'V4'")
    assert_refused(function()
      model:fit(data, { sed = 2 })
    end, "'sed'", "'seed'")
  end)

  it("what is not data", function()
    assert_refused(function()
      inputs.model():fit "folder"
    end, "dataset")
  end)

  it("eyes of unequal size", function()
    assert_refused(function()
      st.model({ st.Pyramid { size = { 8, 8 } } }):forward(st.ones(12, 14), st.ones(12, 15))
    end, "14", "15")
  end)

  it("an image that is too small, and names a size from which all would do", function()
    local model = inputs.model():fit(data)
    local message = assert_refused(function()
      model:encode(inputs.pairs(1, 15, 15))
    end, "S2")
    local enough = tonumber(message:match "at least (%d+) x")
    assert_refused(function()
      model:encode(inputs.pairs(1, enough - 1, enough - 1))
    end, "S2")
    for side = enough, enough + 8 do
      model:encode(inputs.pairs(1, side, side))
    end
  end)

  it("templates with other features than their input", function()
    assert_refused(function()
      st.model({ st.S1 {}, st.S2 { activity = st.ones(1, 3, 2, 2) } }):encode(data)
    end, "S2", "3", "4")
  end)

  it("an unreadable file, by name", function()
    local path = support.write_file(support.temporary_folder() .. "/broken.png", "no picture")
    assert_refused(function()
      st.model({ st.S1 {} }):encode(st.dataset.files { path })
    end, "broken.png")
  end)

  it("to sample templates from blank images", function()
    assert_refused(function()
      inputs.model():fit(st.full({ 2, 33, 42 }, 0.5))
    end, "S2", "threshold")
  end)

  it("to fit on disparities outside its range, unless it is told not to check", function()
    local scene = st.image.resize(st.rand({ 24, 48 }, 1), 72, 144):reshape(1, 72, 144)
    local near, far = scene:narrow(3, 1, 120), scene:narrow(3, 15, 120)
    local shifted = st.dataset.tensors(near, far)
    assert_refused(function()
      inputs.model():fit(shifted)
    end, "D1", "range")
    inputs.model():fit(shifted, { check = false })

    local one_sided = inputs.model { D1 = { range = { 0, 20 } } }
    one_sided:fit(shifted)
    assert_refused(function()
      one_sided:fit(st.dataset.tensors(far, near))
    end, "D1", "swapped")
  end)
end)

parity.on_each_device("values that cannot be used are refused", function(device)
  local function images_with(value)
    local images = st.rand({ 3, 14, 17 }, 1)
    images:set(3, 14, 17, value)
    return images:to(device)
  end

  it("when they are not finite", function()
    for _, value in ipairs { 0 / 0, math.huge, -math.huge } do
      assert_refused(function()
        st.model({ st.Pyramid { size = 12 }, st.C2 {} }):encode(images_with(value))
      end, "finite")
      assert_refused(function()
        st.S1 { normalize = "none" }(images_with(value)[3])
      end, "finite")
    end
  end)

  it("when they are negative and luminance divides", function()
    assert_refused(function()
      st.model({ st.S1 {}, st.C2 {} }):encode(images_with(-0.5))
    end, "S1", "negative")
  end)

  it("when one colour image would be taken for three grey ones", function()
    local path, model = support.temporary_folder() .. "/a.png", st.model { st.C2 {} }
    local stack = st.rand({ 3, 8, 8 }, 1)
    st.image.write(path, stack)
    for _, image in ipairs {
      st.image.read(path, { color = true }),
      st.image.resize(stack, 6, 6),
      (st.dataset.tensors(stack:unsqueeze(1)):get(1)),
    } do
      support.assert_refused(function()
        model:encode(image)
      end, "3 channels", "unsqueeze(1)")
      assert.same({ 1, 3 }, model:encode(image:unsqueeze(1)):shape())
      assert.same({ 3, 1 }, model:encode(st.dataset.tensors(image)):shape())
    end
    assert.same({ 3, 1 }, model:encode(stack):shape())
  end)

  it("when they are negative and would weight a disparity", function()
    local templates = { activity = st.ones(1, 1, 2, 2), disparity = st.zeros(1, 1, 2, 2) }
    local signed = st.randn({ 6, 6 }, 1)
    local map = st.map { left = { { activity = signed, disparity = signed } } }
    support.assert_refused(function()
      st.S2(templates)(map)
    end, "S2", "negative", "weighting = 'none'")
    st.S2(templates)(signed)
    templates.weighting = "none"
    st.S2(templates)(map)
  end)

  it("when they are negative and matched", function()
    local images = images_with(0.5)
    assert_refused(function()
      local model = st.model { st.S1 { rectify = false }, st.D1 {}, st.C2 {} }
      model:encode(st.dataset.tensors(images, images))
    end, "D1", "negative")
    assert_refused(function()
      st.D2 {}(images[1], images_with(-0.5)[3])
    end, "D2", "negative")
  end)
end)

describe("a range that misses the disparities", function()
  it("is not blamed on swapped eyes if swapping them would not help", function()
    local message = support.assert_refused(function()
      st.model({ st.Pyramid {}, st.D1 { range = { 20, 30 } } }):fit(st.stimuli.solids { count = 4 })
    end, "lie outside")
    assert.is_nil(message:find "swapped")
  end)
end)
