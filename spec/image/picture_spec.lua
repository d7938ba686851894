local st = require "striate"
local support = require "spec.support"

local assert_close = support.assert_close

describe("image.resize", function()
  it("interpolates linearly, and widens its triangle to shrink", function()
    assert_close(st.image.resize(st.tensor { { 0, 4 } }, 1, 4), { { 0, 1, 3, 4 } })
    local shrunk = st.image.resize(st.tensor { { { 0, 0, 7, 0 } }, { { 7, 0, 0, 0 } } }, 1, 2)
    assert_close(shrunk, { { { 1, 3 } }, { { 3, 0 } } })
  end)
end)

describe("image.colorize", function()
  it("centres the signed palette on 0", function()
    local picture = st.image.colorize(st.tensor { { -1, 0, 2 } }, { palette = "signed" })
    assert_close(picture, { { { 0.55, 1, 0.8 } }, { { 0.65, 1, 0.1 } }, { { 0.9, 1, 0.1 } } })
  end)

  it("clips to a range, and darkens by a mask", function()
    local options = { palette = "grey", range = { 0, 4 }, mask = st.tensor { { 1, 1, 1, 0.5 } } }
    assert_close(
      st.image.colorize(st.tensor { { -1, 1, 9, 9 } }, options)[2],
      { { 0, 0.25, 1, 0.5 } }
    )
  end)

  it("gives constant values the middle colour", function()
    assert_close(st.image.colorize(st.zeros(1, 1), { palette = "grey" })[1], { { 0.5 } })
  end)
end)

describe("image.tile", function()
  it("fills rows, with gaps", function()
    local picture = st.image.tile(st.arange(3):reshape(3, 1, 1), { gap = 1, background = 0 })
    assert_close(picture, { { 1, 0, 2 }, { 0, 0, 0 }, { 3, 0, 0 } })
  end)

  it("stretches and zooms each tile", function()
    local picture = st.image.tile({ st.tensor { { 3, 5 } } }, { stretch = true, zoom = 2 })
    assert_close(picture, { { 0, 0, 1, 1 }, { 0, 0, 1, 1 } })
  end)

  it("mixes grey with colour, and sizes", function()
    local picture = st.image.tile({ st.zeros(2, 1), st.arange(3):reshape(3, 1, 1) }, { gap = 0 })
    assert_close(picture[3], { { 0, 3 }, { 0, 1 } })
  end)
end)
