local figures = require "spec.support.figures"
local parity = require "spec.support.parity"
local st = require "striate"
local styles = require "striate.plot.styles"
local support = require "spec.support"

local NAN = 0 / 0
local BLUE, ORANGE = { 0, 0x72 / 255, 0xB2 / 255 }, { 0xE6 / 255, 0x9F / 255, 0 }

---Rows about a centre for each class.
local function classes(count, noise)
  local labels = {}
  for i = 1, 8 * count do
    labels[i] = ("class %03d"):format(math.ceil(i / 8))
  end
  local rows = st.randn({ count, 1, 6 }, 1) + noise * st.randn({ count, 8, 6 }, 2)
  return rows:reshape(-1, 6), labels
end

local function score(count, noise)
  local rows, labels = classes(count, noise)
  return st.eval.splits(rows, labels, { repeats = 20 })
end

describe("st.plot", function()
  it("writes the format that the extension names #slow", function()
    for extension, start in pairs { PNG = "\137PNG", svg = "<?xml", pdf = "%PDF" } do
      local path = figures.path(extension)
      st.plot.confusion({ { 3, 1 }, { 0, 4 } }, path)
      assert.equal(start, support.read_file(path):sub(1, #start))
    end
  end)

  it("takes a size in inches", function()
    assert.same({ 3, 400, 600 }, figures.picture(st.plot.lines, { 1 }, { size = { 3, 2 } }):shape())
  end)

  it("names each of 100 classes #slow", function()
    local rows, labels = classes(100, 1)
    for kind, texts in pairs {
      bars = figures.texts(st.plot.bars, st.eval.retrieval(rows, labels)),
      confusion = figures.texts(st.plot.confusion, score(100, 1)),
      scatter = figures.texts(st.plot.scatter, rows, { labels = labels }),
    } do
      for _, label in ipairs(labels) do
        assert.equal(kind == "confusion" and 2 or 1, texts[label], kind)
      end
    end
  end)

  parity.on_each_device("a tensor", function(device)
    for _, kind in ipairs { "bars", "lines", "scatter", "confusion", "matrix" } do
      it(("draws %s with some or all values missing"):format(kind), function()
        for _, known in ipairs { 1, NAN } do
          local values = st.tensor({ { known, known }, { NAN, math.huge } }):to(device)
          assert.is_truthy(figures.texts(st.plot[kind], values, { title = "drawn" }).drawn)
        end
      end)
    end
  end)

  it("draws in characters with no path", function()
    local result = support.run {
      "-e",
      [[local plot = require("striate").plot
        plot.bars({ 1, 2 }, { labels = { "low", "high" }, yrange = { 0, 2 } })
        plot.lines { rising = { 1, 2 }, falling = { 2, 1 } }
        plot.scatter({ { 0, 0, 0 }, { 1, 1, 1 } }, { labels = { "here", "there" } })]],
    }
    assert.same({ 0, "" }, { result.status, result.errors })
    local low, high = "low  " .. ("█"):rep(25) .. " 1\n", "high " .. ("█"):rep(50) .. " 2\n"
    support.assert_mentions(result.output, low, high, "o falling", "x rising", "x there")
    assert.is_nil(result.output:find "\27")
  end)

  for _, case in ipairs {
    { "bars", { 1 }, {}, "a.jpg", "must end in .png, .svg or .pdf" },
    { "bars", {}, {}, nil, "nothing to plot" },
    { "bars", { 1, "x" }, {}, nil, "numbers or scores, not 'x'" },
    { "bars", { { 1, 2 }, { 1 } }, {}, nil, "row 2 has 1 values" },
    { "bars", { 1, 2 }, { labels = { "a" } }, nil, "2 groups, but labels names 1" },
    { "bars", { 1, 2 }, { errors = { 1 } }, nil, "shape of the values" },
    { "bars", { 1, 2 }, { significance = { 5 } }, nil, "a p from 0 to 1" },
    { "bars", { 1 }, { significance = { 0.1, 0.1 } }, nil, "the bars are 1 to 1" },
    { "bars", { 1 }, { titel = "" }, nil, "did you mean 'title'" },
    { "lines", { 1, 2 }, { x = { 1 } }, nil, "2 points, but x has 1" },
    { "lines", { 1, 2 }, { ylog = true, yrange = { 0, 1 } }, nil, "above 0" },
    { "scatter", st.ones(3, 2), { dims = { 1, 3 } }, nil, "no dimension 3" },
    { "scatter", st.ones(3, 2), { labels = { 1 } }, nil, "3 rows but 1 labels" },
    { "confusion", st.ones(3, 2), {}, nil, "square" },
    { "matrix", st.ones(3), {}, nil, "rows x columns" },
  } do
    it("refuses with: " .. case[5], function()
      support.assert_refused(function()
        st.plot[case[1]](case[2], case[4], case[3])
      end, "plot." .. case[1], case[5])
    end)
  end
end)

describe("st.plot.bars", function()
  it("draws each series in its colour, as high as its value", function()
    local picture = figures.picture(st.plot.bars, { { 1, 3 } })
    local ratio = figures.where(picture, ORANGE):sum() / figures.where(picture, BLUE):sum()
    support.assert_close(ratio, 3, 0.1)
  end)

  it("draws the spread of a score, unless told not to #slow", function()
    local scores = { score(4, 2) }
    local function blue(errors)
      return figures.where(figures.picture(st.plot.bars, scores, { errors = errors }), BLUE):sum()
    end
    assert.equal(blue { scores[1].std }, blue(nil))
    assert.is_true(blue(nil) < blue(false))
  end)

  it("marks each level of significance", function()
    local significance = { 0.0009, 0.009, { p = 0.049 }, 0.05, false, NAN }
    local texts = figures.texts(st.plot.bars, st.ones(6, 2), { significance = significance })
    assert.same({ 1, 1, 1, 1 }, { texts["***"], texts["**"], texts["*"], texts["n.s."] })
  end)

  it("takes one test for one group", function()
    local test = st.eval.ttest({ 1, 2, 3 }, { 11, 12, 13 })
    assert.equal(1, figures.texts(st.plot.bars, { { 2, 12 } }, { significance = test })["***"])
  end)

  it("numbers very many bars in round steps", function()
    local texts = figures.texts(st.plot.bars, st.ones(2000))
    assert.same({ 1 }, { texts["1000"], texts["999"] })
  end)

  it("tests two scores against each other", function()
    local good, poor = score(4, 0.1), score(4, 5)
    local groups = { apart = { good, poor }, alike = { poor, poor } }
    local texts = figures.texts(st.plot.bars, groups, { significance = true })
    assert.same({ 1, 1, 1, 1 }, { texts["***"], texts["n.s."], texts.apart, texts.alike })
  end)
end)

describe("st.plot.lines", function()
  it("says how to give x beside y", function()
    for _, y in ipairs { { 3, 4 }, st.ones(2) } do
      support.assert_refused(function()
        st.plot.lines({ 1, 2 }, y)
      end, "st.plot.lines(y, { x = x })")
    end
  end)

  it("numbers a logarithmic axis however short it is #slow", function()
    for shown, line in pairs { ["2.4"] = { 2, 3 }, ["50"] = { 6, 90 }, ["1000"] = { 7, 1e5 } } do
      assert.equal(
        1,
        figures.texts(st.plot.lines, line, { ylog = true, x = { 100, 200 } })[shown],
        shown
      )
    end
  end)

  it("draws a line for each row, with a gap at NaN #slow", function()
    local picture = figures.picture(st.plot.lines, { { 1, 1, 1, 1 }, { 2, 2, NAN, 2 } })
    assert.is_true(figures.middle_of(picture, ORANGE) < figures.middle_of(picture, BLUE))
    assert.is_true(figures.where(picture, ORANGE):sum() < 0.6 * figures.where(picture, BLUE):sum())
  end)
end)

describe("st.plot.scatter", function()
  it("puts each class where its points are, in the columns that are asked for", function()
    local points = { { 9, 0, 0, 0 }, { 0, 0, 1, 1 } }
    local options = { labels = { "a", "b" }, dims = { 3, 4 } }
    local picture = figures.picture(st.plot.scatter, points, options)
    picture = picture:narrow(3, 1, picture:size(3) - 100) -- no legend
    local low, left = figures.middle_of(picture, BLUE)
    local high, right = figures.middle_of(picture, ORANGE)
    assert.is_true(low - high > 500 and right - left > 500)
  end)

  it("has 13 colours, and a style of its own for each of 104 classes", function()
    local seen = {}
    for class = 1, 104 do
      local style = styles.nth(class)
      local key = style.color .. " " .. style.symbol
      assert.is_falsy(seen[key] or (class <= 13 and seen[style.color]))
      seen[key], seen[style.color] = true, true
    end
  end)
end)

describe("st.plot.confusion", function()
  it("gives per cent of each true class", function()
    local texts = figures.texts(st.plot.confusion, { { 3, 1 }, { 1, 9 } })
    assert.same({ 1, 1, 1, 1 }, { texts["75"], texts["25"], texts["10"], texts["90"] })
  end)
end)

describe("st.plot.matrix", function()
  it("has its first row at the top, and NaN in grey", function()
    local picture = figures.picture(st.plot.matrix, { { 0, 1 }, { NAN, 0 } }, { numbers = false })
    local top, right = figures.middle_of(picture, { 1, 1, 0.7 })
    local bottom, left = figures.middle_of(picture, { 0.6, 0.6, 0.6 })
    assert.is_true(bottom - top > 150 and right - left > 150)
  end)

  it("brings the rows of a class together, and names them once #slow", function()
    local mixed, options = st.eval.rdm(st.randn({ 4, 5 }, 1)), { labels = { "a", "b", "a", "b" } }
    local sorted = mixed:index(1, { 1, 3, 2, 4 }):index(2, { 1, 3, 2, 4 })
    local expected = figures.picture(st.plot.matrix, sorted, { labels = { "a", "a", "b", "b" } })
    assert.is_true(figures.picture(st.plot.matrix, mixed, options):equal(expected))
    assert.equal(2, figures.texts(st.plot.matrix, mixed, options).a)
  end)
end)
