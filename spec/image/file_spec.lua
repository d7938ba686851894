local bytes = require "spec.image.bytes"
local png = require "spec.image.png_builder"
local st = require "striate"
local support = require "spec.support"

local assert_close, assert_refused = support.assert_close, support.assert_refused
local assert_unreadable, read = bytes.assert_unreadable, bytes.read

describe("image files", function()
  local folder = support.temporary_folder()

  local function exif(orientation)
    local entry = "\1\18\0\3\0\0\0\1\0" .. string.char(orientation) .. "\0\0"
    return "MM\0\42\0\0\0\8\0\1" .. entry .. "\0\0\0\0"
  end

  describe("in PNG", function()
    it("weigh the stored red, green and blue, with no gamma", function()
      local file = png { kind = "rgb", columns = 3, bytes = { 255, 0, 0, 0, 51, 0, 0, 0, 255 } }
      assert_close(read(file), { { 0.299, 0.587 * 0.2, 0.114 } }, 1e-6)
      assert_close(
        read(file, { color = true }),
        { { { 1, 0, 0 } }, { { 0, 0.2, 0 } }, { { 0, 0, 1 } } },
        1e-6
      )
    end)

    it("keep all 16 bits, and scale up fewer than 8", function()
      assert_close(
        read(png { kind = "grey", depth = 16, columns = 2, bytes = { 0, 1, 128, 3 } }),
        { { 1 / 65535, 32771 / 65535 } },
        1e-7
      )
      assert_close(
        read(png { kind = "grey", depth = 2, columns = 4, bytes = { 0x1b } }),
        { { 0, 1 / 3, 2 / 3, 1 } },
        1e-6
      )
    end)

    it("lay transparency over the background", function()
      local file = png { kind = "grey_alpha", columns = 3, bytes = { 255, 0, 255, 51, 0, 255 } }
      assert_close(read(file), { { 0.5, 0.6, 0 } }, 1e-6)
      assert_close(read(file, { background = 0 }), { { 0, 0.2, 0 } }, 1e-6)
      local indexed = png {
        kind = "palette",
        columns = 2,
        bytes = { 0, 1 },
        palette = "\0\0\0\255\0\0",
        transparency = "\0",
      }
      assert_close(read(indexed), { { 0.5, 0.299 } }, 1e-6)
    end)

    it("may have one colour that is transparent", function()
      local file =
        png { kind = "grey", depth = 4, columns = 2, bytes = { 0x3f }, transparency = "\0\3" }
      assert_close(read(file), { { 0.5, 1 } }, 1e-6)
      assert_unreadable((file:gsub("tRNS%z\3", "tRNS\0\4")), "tRNS")
    end)

    it("are turned upright by their EXIF orientation", function()
      local file = png { kind = "grey", columns = 2, bytes = { 0, 255 }, exif = exif(8) }
      assert_close(read(file), { { 1 }, { 0 } }, 0)
    end)

    it("are refused if a pixel's colour is not in the palette", function()
      local file = png { kind = "palette", columns = 1, bytes = { 1 }, palette = "abc" }
      assert_unreadable(file, "colour 2 of a palette of 1")
    end)

    it("are refused if rows are missing", function()
      assert_unreadable(png { kind = "grey", rows = 2, columns = 1, bytes = { 7 } }, "cut short")
    end)
  end)

  describe("in JPEG", function()
    -- Each fixture has 2 x 3 squares of 8 pixels: red, green, blue; black, middle grey, white.
    local R, G, B, K, M, W = 0.299, 0.587, 0.114, 0, 128 / 255, 1
    local function fixture(name)
      return bytes.fixture(name .. ".jpg")
    end

    local function assert_squares(image, squares)
      assert_close(image, st.image.tile({ st.tensor(squares) }, { zoom = 8 }), 0.01)
    end

    it("may have spare bytes before their end marker, or no such marker", function()
      for _, name in ipairs { "squares", "squares-progressive" } do
        local data = fixture(name):sub(1, -3)
        assert_squares(read(data), { { R, G, B }, { K, M, W } })
        assert_squares(read(data .. "spare bytes here\255\217"), { { R, G, B }, { K, M, W } })
      end
    end)

    it(
      "are refused if their last pixels are cut off, or are the zeros of a broken download",
      function()
        local data = fixture("squares"):sub(1, -12)
        assert_unreadable(data .. "\255\217", "cut short")
        assert_unreadable(data .. ("\0"):rep(4096), "cut short")
      end
    )

    it("are refused if their last scan is missing", function()
      for _, name in ipairs { "squares-progressive", "squares-separate" } do
        assert_unreadable(fixture(name):match "^(.*)\255\218" .. "\255\217", "scans are missing")
      end
    end)

    it("are turned upright by each EXIF orientation", function()
      local upright = {
        { { R, G, B }, { K, M, W } },
        { { B, G, R }, { W, M, K } },
        { { W, M, K }, { B, G, R } },
        { { K, M, W }, { R, G, B } },
        { { R, K }, { G, M }, { B, W } },
        { { K, R }, { M, G }, { W, B } },
        { { W, B }, { M, G }, { K, R } },
        { { B, W }, { G, M }, { R, K } },
      }
      for orientation, squares in ipairs(upright) do
        local block = "Exif\0\0" .. exif(orientation)
        local marker = "\255\225\0" .. string.char(#block + 2) .. block
        assert_squares(read("\255\216" .. marker .. fixture("squares"):sub(3)), squares)
      end
    end)
  end)

  it("are refused by name if missing, empty or of another kind", function()
    assert_unreadable("", "empty")
    assert_unreadable("GIF89a", "not a PNG, JPEG")
    assert_refused(function()
      st.image.read(folder .. "/absent.png")
    end, "absent.png", "No such file")
  end)

  it("are read back as written, to 8 bits and clipped", function()
    local path, picture = folder .. "/out.png", st.rand({ 3, 5, 7 }, 1) * 1.5 - 0.25
    for _, device in ipairs(st.devices()) do
      st.image.write(path, picture:to(device))
      assert_close(st.image.read(path, { color = true }), picture:clamp(0, 1), 0.501 / 255)
    end
    st.image.write(path, picture[2]:transpose())
    assert_close(st.image.read(path), picture[2]:transpose():clamp(0, 1), 0.501 / 255)
  end)

  it("are not written from what is no image, or to a bad path", function()
    for words, case in pairs {
      ["2 x 4 x 4"] = { "/a.png", st.zeros(2, 4, 4) },
      ["not finite"] = { "/a.png", st.full({ 2, 2 }, 0 / 0) },
      ["end in .png"] = { "/a.jpg", st.zeros(2, 2) },
      ["absent/a.png"] = { "/absent/a.png", st.zeros(2, 2) },
    } do
      assert_refused(function()
        st.image.write(folder .. case[1], case[2])
      end, words)
    end
  end)
end)
