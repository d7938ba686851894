local figures = require "spec.support.figures"
local inputs = require "spec.support.inputs"
local parity = require "spec.support.parity"
local st = require "striate"
local support = require "spec.support"
local terminal = require "spec.support.terminal"

local FAR, NEAR, MISS = { 0.2, 0.4, 1 }, { 0.95, 0.3, 0.1 }, { 0.9, 0.35, 0 }

local function shown(value, options)
  return figures.picture(st.show, value, options)
end

---What `st.show` prints in place of a picture.
local function sketch(...)
  local original, capture, arguments = io.stdout, assert(io.tmpfile()), { ... }
  rawset(io, "stdout", capture)
  local succeeded, message = pcall(support.warnings, function()
    st.show(unpack(arguments))
  end)
  rawset(io, "stdout", original)
  assert(succeeded, message)
  capture:seek "set"
  return capture:read "*a"
end

describe("st.show", function()
  it("makes a strip as wide as the panels beside it", function()
    local function red(rows, columns)
      return st.tensor({ 1, 0, 0 }):reshape(3, 1, 1) * st.ones(rows, columns)
    end
    local picture = shown({ st.zeros(40, 120), red(8, 64) }, { columns = 1, zoom = 1 })
    assert.equal(3 * 128, figures.where(picture, { 1, 0, 0 }):max(1):sum())
  end)

  it("draws stages in the order of their layers", function()
    local model = st.model { st.S1 { name = "z" }, st.C2 { name = "y" }, st.Log { name = "x" } }
    assert.matches("z +y +x", sketch(model:forward(st.rand(20, 20)), { columns = 3 }))
  end)

  local data = inputs.pairs(3, 40, 44)
  local model = inputs.model():fit(data, { check = false })
  local left, right = data:get(1)

  parity.on_each_device("with values", function(device)
    it("writes an image as it is, in grey or in colour", function()
      local grey, color = st.rand({ 40, 50 }, 1), st.rand({ 3, 40, 50 }, 2)
      support.assert_close(shown(grey:to(device))[2], grey, 0.002)
      support.assert_close(shown(color:to(device)), color, 0.002)
      support.assert_close(shown(color:to(device):permute(2, 3, 1)), color, 0.002)
    end)

    it("draws stages, maps, dictionaries and values from their device", function()
      local moved = inputs.model():fit(data, { check = false }):to(device)
      local stages = moved:forward(left, right)
      support.assert_mentions(sketch(stages), "Pyramid", "D2", "C2")
      support.assert_mentions(sketch(stages.C1), "feature 4", "level 2", "disparity (px)")
      support.assert_mentions(sketch(moved), "S2", "5", "disparity (px)")
      support.assert_mentions(sketch((left * 20):to(device), { label = "lux" }), "10", "lux")
    end)
  end)

  it("writes SVG and PDF", function()
    for extension, start in pairs { svg = "<?xml", pdf = "%PDF" } do
      local path = figures.path(extension)
      st.show(left, right, path, { title = "a pair" })
      assert.equal(start, support.read_file(path):sub(1, #start))
    end
  end)

  it("puts the left eye on the left, or in red", function()
    local dark, light = st.full({ 40, 40 }, 0.2), st.full({ 40, 40 }, 0.8)
    local pair = shown { dark, light }
    local _, first = figures.middle_of(pair, { 0.2, 0.2, 0.2 })
    local _, second = figures.middle_of(pair, { 0.8, 0.8, 0.8 })
    assert.is_true(first < second)
    local anaglyph = shown({ dark, light }, { anaglyph = true })
    assert.is_true(figures.where(anaglyph, { 0.2, 0.8, 0.8 }):all())
  end)

  it("shows values outside [0, 1] on a scale, and NaN in grey", function()
    local picture = shown(st.tensor { { -5, 0 / 0, 5 } })
    local _, blue = figures.middle_of(picture, { 0.1, 0.3, 0.8 })
    local _, grey = figures.middle_of(picture, { 0.6, 0.6, 0.6 })
    local _, red = figures.middle_of(picture, { 0.8, 0.1, 0.1 })
    assert.is_true(blue < grey and grey < red)
  end)

  it("colours a map's active units by the disparity of the strongest feature", function()
    local activity = st.tensor { { { 1, 0.1, 0 } }, { { 0.1, 1, 0 } } }
    local disparity = st.tensor { { { -4, -4, 4 } }, { { 4, 4, 4 } } }
    local map = st.map { left = { { activity = activity, disparity = disparity } } }
    local picture = shown(map, { merge = true })
    local _, far = figures.middle_of(picture, FAR)
    local _, near = figures.middle_of(picture, NEAR)
    local _, silent = figures.middle_of(picture, { 0, 0, 0 })
    assert.is_true(far < near and near < silent)
    assert.is_false(figures.where(shown(map, { disparity = false }), NEAR):any())
  end)

  it("draws a template's bars along the stripes of S1's filters", function()
    for feature = 1, 4 do
      local activity = st.zeros(1, 4, 1, 1)
      activity:set(1, feature, 1, 1, 1)
      local sheet = require "striate.show.dictionary"(st.S2 { activity = activity }, {})
      local bar = st.image.resize(sheet.panels[1].picture, 11, 11)
      local responses = st.S1 { normalize = "none" }(bar):activity(1)
      assert.equal(feature, responses:argmax())
    end
  end)

  it("draws the very filters that S1 applies", function()
    local layer = st.S1 { phase = 1, normalize = "none", rectify = false }
    local filter = shown(layer, { feature = 2, zoom = 1 })[1] - 0.5
    support.assert_close(layer(filter / filter:norm()):activity(1):get(2, 1, 1), 1, 0.01)
  end)

  it("draws ICA's filters about the middle grey", function()
    local weights = st.tensor { { { { -2, 0 }, { 1, 2 } } } }
    local picture = shown(st.ICA { weights = weights }, { zoom = 1 })
    support.assert_close(picture[1], { { 0, 0.5 }, { 0.75, 1 } }, 0.003)
  end)

  it("gives a dataset a row for each class, and frames what a query should not retrieve", function()
    local labels = { "cat", "cat", "dog", "dog" }
    local pets = st.dataset.tensors(st.rand({ 4, 8, 8 }, 1), nil, labels)
    support.assert_mentions(sketch(pets), "cat", "dog")
    local function retrieval(places)
      return st.eval.retrieval(st.tensor(places):unsqueeze(2), labels, { k = 1 })
    end
    assert.is_false(figures.where(shown(retrieval { 1, 2, 8, 9 }, { data = pets }), MISS):any())
    assert.is_true(figures.where(shown(retrieval { 1, 8, 2, 9 }, { data = pets }), MISS):any())
    support.assert_mentions(sketch(retrieval { 1, 8, 2, 9 }, { data = pets }), "query", "1: dog")
  end)

  it("says how much it leaves out", function()
    support.assert_mentions(sketch(st.rand({ 30, 4, 4 }, 1), { limit = 5 }), "5 of 30 images")
  end)

  it("keeps text literal, but for what a terminal would act on", function()
    local written = sketch(left, { title = table.concat(figures.AWKWARD, "\n") .. "\27[2J" })
    support.assert_mentions(written, unpack(figures.AWKWARD))
    assert.is_nil(written:find "\27")
    assert.is_false(shown(left, { title = "<b>a</b>" }):equal(shown(left, { title = "a" })))
  end)

  it("leaves the old file whole if it fails", function()
    local path = support.write_file(figures.path "png", "old")
    support.assert_refused(function()
      st.show(left, path, { zoom = 1e4 })
    end, "smaller zoom")
    assert.equal("old", support.read_file(path))
  end)

  for _, case in ipairs {
    { 5, {}, "expected a tensor" },
    { st.zeros(0, 2), {}, "1 to 4 dimensions and a value" },
    { { 1, 2 }, {}, "make numbers a tensor" },
    { st.S2 {}, {}, "S2 is not fitted" },
    { st.C1 {}, {}, "no filters or templates" },
    { st.S1 {}, { feature = 5 }, "no feature 5; use 1 to 4" },
    { left, { mask = st.ones(2, 2) }, "the mask must be 40 x 44" },
    { { left, st.ones(2, 2) }, { anaglyph = true }, "the eyes differ in size" },
    { model:forward(left, right).S1, { level = 9 }, "no level 9" },
    { st.eval.retrieval(st.eye(3), { 1, 1, 2 }, { k = 1 }), {}, "{data = data}" },
  } do
    it("refuses with: " .. case[3], function()
      support.assert_refused(function()
        st.show(case[1], case[2])
      end, "show", case[3])
    end)
  end
end)

describe("st.show with no path", function()
  local RAMP = "local st = require 'striate' st.show(st.linspace(0, 1, 300) * st.ones(40, 1))"

  it("fills the terminal's width, in the colours that it has", function()
    for declared, white in pairs { truecolor = "38;2;255;255;255", [""] = "38;5;231" } do
      local environment = { COLORTERM = declared, NO_COLOR = "" }
      local result = terminal.run { "-e", RAMP, columns = 200, environment = environment }
      assert.equal(0, result.status)
      assert.equal(("▀"):rep(200), terminal.plain(result.output):match "^[^\n]*")
      support.assert_mentions(result.output, white)
    end
  end)

  it("sketches in plain characters where there is no terminal, and says so", function()
    local result = support.run { "-e", RAMP }
    local line = result.output:match "^[^\n]*"
    assert.same({ 0, 80 }, { result.status, #line })
    assert.is_truthy(line:find "^ +%.+:+%-+=+%++%*+#+%%+@+$")
    support.assert_mentions(result.errors, "not a terminal", "give a path")
  end)
end)
