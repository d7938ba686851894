local bmp = require "spec.image.bmp_builder"
local bytes = require "spec.image.bytes"
local lfs = require "lfs"
local png = require "spec.image.png_builder"
local st = require "striate"
local support = require "spec.support"
local tiff = require "spec.image.tiff_builder"

local assert_close, assert_unreadable = support.assert_close, bytes.assert_unreadable
local little, read = bytes.little, bytes.read

local R, G, B = 0.299, 0.587, 0.114

describe("PBM, PGM and PPM files", function()
  it("are scaled by their own maximum, as bytes or as text", function()
    for file, row in pairs {
      ["P5 2 1 100\n\10\100"] = { 0.1, 1 },
      ["P5\n# by a camera\n2 1\n1000\n\0\1\3\0"] = { 0.001, 0.768 },
      ["P2\r\n2 1\r\n1000\r\n1 768\r\n"] = { 0.001, 0.768 },
      ["P6 1 1 10\n\10\0\5"] = { R + B / 2 },
      ["P3 1 1 10\n10 0 5\n"] = { R + B / 2 },
      ["P4 2 1\n\128"] = { 0, 1 },
      ["P1 2 1\n10\n"] = { 0, 1 },
    } do
      assert_close(read(file), { row }, 1e-7)
    end
  end)

  it("are refused with a sample missing or too large", function()
    for _, file in ipairs { "P5 2 1 255\na", "P2 1 1 9\n10\n", "P5 1 1 9\na" } do
      assert_unreadable(file, "damaged or cut short")
    end
    assert_unreadable("P2 2 1 255\n1 ", "cut short")
    assert_unreadable("P2 2 1 255\n1 25", "lacks the newline")
  end)
end)

describe("PFM files", function()
  it("keep their values, in either byte order, and start at the bottom", function()
    local low, high = little(4, 0xbf000000), little(4, 0x42000000)
    assert_close(read("Pf\n#\n# note\n1 2\n-0.25\n" .. low .. high), { { 32 }, { -0.5 } }, 0)
    local file = "PF\r\n1 1\r\n1.0\r\n" .. (low .. low .. high):reverse()
    assert_close(read(file, { color = true }), { { { 32 } }, { { -0.5 } }, { { -0.5 } } }, 0)
    assert_unreadable(file:sub(1, -2), "cut short")
    assert_unreadable("Pf\n1 1x\n-1\n" .. low, "header")
  end)
end)

describe("BMP files", function()
  local palette = little(4, 0xff0000, 0x00ff00, 0x0000ff)

  local function runs(bits, data, rows)
    local image = { columns = 5, rows = rows, bits = bits, tables = palette, data = data }
    image.compression = bits == 8 and 1 or 2
    return bmp(image)
  end

  it("run up or down, after any gap", function()
    local image = { columns = 1, rows = 2, bits = 24, tables = "gap", data = "\255\0\0.\0\0\255" }
    assert_close(read(bmp(image)), { { R }, { B } }, 1e-7)
    image.rows = -2
    assert_close(read(bmp(image)), { { B }, { R } }, 1e-7)
  end)

  it("have alpha only if they say so", function()
    local image = { columns = 1, bits = 32, data = little(4, 0x33ffffff) }
    assert_close(read(bmp(image)), { { 1 } }, 0)
    image.header_size, image.compression = 56, 3
    image.tables = little(4, 0xff0000, 0xff00, 0xff, 0xff000000)
    assert_close(read(bmp(image)), { { 0.6 } }, 1e-7)
  end)

  it("may have 16 bits", function()
    local image = { columns = 2, bits = 16, data = little(2, 0x7c00, 0x03e0) }
    assert_close(read(bmp(image)), { { R, G } }, 1e-7)
    image.compression, image.tables = 3, little(4, 0xf800, 0x07e0, 0x001f)
    image.data = little(2, 0xf800, 0x07e0)
    assert_close(read(bmp(image)), { { R, G } }, 1e-7)
  end)

  it("may be coded as runs", function()
    assert_close(read(runs(8, "\0\3\0\1\2\0\3\1\0\1")), { { R, G, B, G, G } }, 1e-7)
    assert_close(read(runs(4, "\2\18\0\3\33\0\0\1")), { { G, B, B, G, R } }, 1e-7)
  end)

  it("are refused if they leave pixels out, or name a colour that they lack", function()
    assert_unreadable(runs(8, "\4\0\0\0\0\1"), "leaves pixels out")
    assert_unreadable(runs(8, "\1\0\0\2\1\0\3\0\0\1"), "leaves pixels out")
    assert_unreadable(runs(8, "\5\0\0\1\5\0", 2), "leaves pixels out")
    assert_unreadable(runs(8, "\5\3\0\1"), "colour 4 of a palette of 3")
  end)
end)

describe("the sample", function()
  local squares = st.tensor { { R, G, B }, { 0, 128 / 255, 1 } }

  for name in lfs.dir "spec/fixtures/images" do
    if name:find "^squares" then
      local file = bytes.fixture(name)

      it(name .. " is read, with extra bytes too", function()
        local tolerance = (name:find "jpg" or name:find "ycbcr") and 0.01 or 1e-6
        assert_close(read(file), st.image.tile({ squares }, { zoom = 8 }), tolerance)
        support.assert_identical(read(file .. "extra bytes"), read(file))
      end)

      it(name .. " is refused or the same wherever it is cut, and survives damage", function()
        local whole, random = read(file), st.rand({ #file }, 1):totable()
        for length = #file - 1, 0, -math.ceil(#file / 30) do
          local is_read, result = pcall(read, file:sub(1, length))
          if is_read then
            assert.are.equal(0, (result - whole):abs():max())
          else
            assert.matches("cannot read '.*/sample'", result)
          end
          local byte = string.char(math.floor(256 * random[length + 1]))
          is_read, result = pcall(read, file:sub(1, length) .. byte .. file:sub(length + 2))
          assert(is_read or result:find "^[^\n]*cannot read '[^\n]*$")
        end
      end)
    end
  end
end)

describe("a tiny file that claims a huge size", function()
  local function claims(rows, columns)
    local jpeg = bytes.fixture "squares-progressive.jpg"
    local _, frame = jpeg:find "\255\194"
    local size = little(2, math.min(columns, 65000), math.min(rows, 65000)):reverse()
    return {
      png { kind = "grey", rows = rows, columns = columns, bytes = { 0 } },
      jpeg:sub(1, frame + 3) .. size .. jpeg:sub(frame + 8),
      tiff { rows = rows, columns = columns, compression = 8, strip = "a" },
      tiff { columns = 1, tile_rows = rows, tile_columns = columns, compression = 8, strip = "a" },
      bmp { rows = rows, columns = columns, bits = 24, data = "a" },
      ("P5 %d %d 255\na"):format(columns, rows),
      ("PF %d %d -1\na"):format(columns, rows),
    }
  end

  it("is refused by the limit in every format, quietly and in little memory", function()
    local folder = support.temporary_folder()
    for i, side in ipairs { 16400, 65536, 2 ^ 27 } do
      for j, file in ipairs(claims(side, side)) do
        support.write_file(("%s/%d-%d.png"):format(folder, i, j), file)
      end
    end
    local script = [[
      local data = st.dataset.folder "."
      for i = 1, data.size do print(select(2, pcall(data.get, data, i))) end
      assert(st.memory().peak < 1e6)]]
    local result = support.run { folder = folder, "-e", script }
    assert.are.same({ 0, "" }, { result.status, result.errors })
    assert.are.equal(21, select(2, result.output:gsub("the limit is 268435456", "")), result.output)
  end)
end)
