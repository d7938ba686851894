local bytes = require "spec.image.bytes"
local st = require "striate"
local support = require "spec.support"
local tiff = require "spec.image.tiff_builder"

local assert_close, assert_unreadable = support.assert_close, bytes.assert_unreadable
local little, read = bytes.little, bytes.read

local WHITE_IS_ZERO, RGB, PALETTE, CMYK, LAB = 0, 2, 3, 5, 8
local SIGNED, FLOAT = 2, 3

describe("TIFF files", function()
  for name, case in pairs {
    ["1 bit"] = { { bits = 1, strip = "\64" }, { 0, 1 } },
    ["12 bits"] = { { bits = 12, strip = "\0\31\254" }, { 1 / 4095, 4094 / 4095 } },
    ["16 bits"] = { { bits = 16, strip = little(2, 1, 32771) }, { 1 / 65535, 32771 / 65535 } },
    ["32 bits"] = { { bits = 32, strip = little(4, 2 ^ 30, 2 ^ 32 - 1) }, { 0.25, 1 } },
    ["signs"] = { { bits = 16, format = SIGNED, strip = little(2, -32768, 32767) }, { 0, 1 } },
    ["halves"] = { { bits = 16, format = FLOAT, strip = little(2, 0xb800, 0x4200) }, { -0.5, 3 } },
    ["0 for white"] = { { photometric = WHITE_IS_ZERO, strip = "\0\51" }, { 1, 0.8 } },
    ["alpha"] = { { channels = 2, extra = 2, strip = "\255\51\0\0" }, { 0.6, 0.5 } },
    ["alpha multiplied in"] = { { channels = 2, extra = 1, strip = "\51\51\0\0" }, { 0.6, 0.5 } },
    ["padding"] = {
      { photometric = RGB, channels = 4, extra = 0, strip = "\255\0\0\0\0\0\255\9" },
      { 0.299, 0.114 },
    },
    ["inks"] = {
      { photometric = CMYK, channels = 4, strip = "\0\255\255\0\0\0\0\51" },
      { 0.299, 0.8 },
    },
  } do
    it("may have " .. name, function()
      case[1].columns = 2
      assert_close(read(tiff(case[1])), { case[2] }, 1e-7)
    end)
  end

  it("may have a palette, whose white programs write in three ways", function()
    for _, white in ipairs { 0xffff, 0xff00, 0xff } do
      local palette = { white, white, 0, white, 0, white }
      local file =
        tiff { columns = 2, bits = 1, photometric = PALETTE, palette = palette, strip = "\64" }
      assert_close(read(file), { { 0.299, 1 } }, 1e-7)
    end
  end)

  it("may be a fax", function()
    local squares = st.tensor { { 0, 1, 0 }, { 0, 1, 1 } }
    support.assert_identical(
      read(bytes.fixture "fax.tif"),
      st.image.tile({ squares }, { zoom = 8 })
    )
  end)

  it("may have a strip that inflates to more than the image", function()
    local forty_of_51 = "\120\156\51\54\38\14\0\0\163\132\7\249"
    local image = read(tiff { columns = 30, compression = 8, strip = forty_of_51 })
    assert_close(image, st.full({ 1, 30 }, 0.2), 1e-7)
  end)

  it("are turned upright", function()
    local file = tiff { columns = 2, orientation = 8, strip = "\0\255" }
    support.assert_identical(read(file), { { 1 }, { 0 } })
  end)

  it("need a page to be chosen if they have several, thumbnails apart", function()
    local black, white = { columns = 1, strip = "\0" }, { columns = 1, strip = "\255" }
    local thumbnail = { columns = 1, subfile = 1, strip = "\9" }
    assert_close(read(tiff(thumbnail, white, thumbnail)), { { 1 } })
    assert_unreadable(tiff(black, thumbnail, white), "2 pages", "option page")
    assert_unreadable(tiff(thumbnail), "only a preview")
    assert_close(read(tiff(black, thumbnail, white), { page = 1 }), { { 0 } })
    assert_close(read(tiff(black, thumbnail, white), { page = 2 }), { { 1 } })
    for _, file in ipairs { tiff(black, white), bytes.fixture "squares.jpg" } do
      assert.error_matches(function()
        read(file, { page = 3 })
      end, "no page 3")
    end
  end)

  it("are refused rather than lose a channel, or misread one", function()
    assert_unreadable(tiff { columns = 1, channels = 2, strip = "\1\2" }, "2 channels")
    assert_unreadable(
      tiff { columns = 1, channels = 3, photometric = LAB, strip = "abc" },
      "colours"
    )
    assert_unreadable(tiff { columns = 1, bits = 24, strip = "abc" }, "24-bit")
  end)

  it("are refused where libtiff would make up pixels", function()
    local ycbcr = bytes.fixture "squares-ycbcr.tif"
    local _, scan = ycbcr:find "\255\218"
    for _, file in ipairs {
      tiff { columns = 2, offset = 0, strip = "ab" },
      tiff { columns = 4, compression = 32773, strip = "\255a" },
      tiff { columns = 8, rows = 9, bits = 1, compression = 4, strip = "\192\0\0\0" },
      ycbcr:sub(1, scan + 16) .. "\255\217" .. ycbcr:sub(scan + 19),
    } do
      assert_unreadable(file, "damaged")
    end
  end)
end)
