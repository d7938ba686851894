---Users' text and paths stay text, and a failure costs nothing.
local figures = require "spec.support.figures"
local lfs = require "lfs"
local st = require "striate"
local support = require "spec.support"

local AWKWARD = figures.AWKWARD

describe("the text of a plot #slow", function()
  local count = #AWKWARD
  local folder = support.temporary_folder()

  before_each(function()
    assert(lfs.chdir(folder))
  end)

  after_each(function()
    assert(lfs.chdir(support.root))
    assert.is_nil(lfs.attributes(folder .. "/trace"))
  end)

  for _, case in ipairs {
    { "bars", st.arange(count), "labels" },
    { "bars", st.ones(1, count), "series" },
    { "bars", st.arange(count), "significance" },
    { "lines", st.arange(count), "labels" },
    { "lines", st.ones(count, 2), "series" },
    { "scatter", st.randn({ count, 3 }, 1), "labels" },
    { "matrix", st.eye(count), "labels" },
  } do
    local kind, values, name = unpack(case)
    it(("is literal in the %s of %s"):format(name, kind), function()
      local texts = figures.texts(st.plot[kind], values, { [name] = AWKWARD })
      for _, text in ipairs(AWKWARD) do
        assert.is_truthy(texts[text], text)
      end
    end)
  end

  it("is literal in titles and on axes, where a newline starts a line", function()
    local all = table.concat(AWKWARD, "\n")
    local texts = figures.texts(st.plot.lines, { 1 }, { title = all, xlabel = all, ylabel = all })
    for _, text in ipairs(AWKWARD) do
      assert.equal(3, texts[text], text)
    end
  end)

  it("is literal on the axes of a box, and on a scale", function()
    for _, text in ipairs(AWKWARD) do
      local options = { xlabel = text, ylabel = text, zlabel = text }
      assert.equal(3, figures.texts(st.plot.scatter, st.eye(3), options)[text], text)
    end
    local label = AWKWARD[3] .. AWKWARD[5]
    assert.equal(1, figures.texts(st.plot.matrix, st.eye(2), { label = label })[label])
  end)

  it("loses only control characters and bytes that are not UTF-8", function()
    local texts = figures.texts(st.plot.bars, { 1, 2 }, { labels = { "a\nb\27c", "d\255e" } })
    assert.same({ 1, 1 }, { texts["a b c"], texts["d\239\191\189e"] })
  end)

  it("is literal in a path", function()
    for _, text in ipairs { "new\nline", unpack(AWKWARD) } do
      local path = text:gsub("/", "") .. ".svg"
      st.plot.bars({ 1 }, path)
      support.assert_mentions(support.read_file(folder .. "/" .. path), "</svg>")
    end
  end)
end)

describe("gnuplot", function()
  local PLOT = "require('striate').plot.bars({1, 2}, 'a.svg')"

  ---A folder with an old plot, and a program in gnuplot's place that fails halfway through a plot.
  local function folder_with_broken_gnuplot()
    local folder = support.temporary_folder()
    support.write_file(folder .. "/a.svg", "old")
    local program = "#!/bin/sh\n[ $2 = --version ] || { echo half; echo no ink >&2; exit 1; }"
    support.run { program = "chmod", "+x", support.write_file(folder .. "/gnuplot", program) }
    return folder
  end

  it("is said to be missing, with how to install it", function()
    local folder = support.temporary_folder()
    local result = support.run { "-e", PLOT, folder = folder, environment = { PATH = folder } }
    assert.equal(1, result.status)
    support.assert_mentions(result.errors, "need gnuplot", "apt install gnuplot-nox")
    assert.is_nil(lfs.attributes(folder .. "/a.svg"))
  end)

  it("leaves the old file whole if it fails", function()
    local folder = folder_with_broken_gnuplot()
    local result = support.run { "-e", PLOT, folder = folder, environment = { PATH = folder } }
    support.assert_mentions(result.errors, "gnuplot failed: no ink")
    assert.equal("old", support.read_file(folder .. "/a.svg"))
  end)

  it("leaves the old file whole if there is no room for the plot", function()
    local folder = support.temporary_folder()
    support.write_file(folder .. "/a.svg", "old")
    local limited = 'trap "" XFSZ; ulimit -f 4; "$0" -e "$1"'
    local result =
      support.run { program = "sh", "-c", limited, support.striate, PLOT, folder = folder }
    support.assert_mentions(result.errors, "cannot write 'a.svg'")
    assert.equal("old", support.read_file(folder .. "/a.svg"))
  end)

  it("takes nothing from the user's own settings #slow", function()
    local plain, styled = support.temporary_folder(), support.temporary_folder()
    support.write_file(styled .. "/.gnuplot", "set grid; set title 'mine'\n")
    support.run { "-e", PLOT, folder = plain, environment = { HOME = plain } }
    support.run { "-e", PLOT, folder = styled, environment = { HOME = styled, GNUTERM = "none" } }
    assert.equal(support.read_file(plain .. "/a.svg"), support.read_file(styled .. "/a.svg"))
  end)
end)
