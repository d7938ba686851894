---Writes PNG files byte by byte, so that the specs do not rely on the engine's own encoder.
local bit = require "bit"

local function big_endian(value)
  local bytes = {}
  for i = 1, 4 do
    bytes[i] = bit.band(bit.rshift(value, 32 - 8 * i), 255)
  end
  return string.char(unpack(bytes))
end

local function crc32(text)
  local crc = -1
  for i = 1, #text do
    crc = bit.bxor(crc, text:byte(i))
    for _ = 1, 8 do
      crc = bit.bxor(bit.rshift(crc, 1), bit.band(0xedb88320, -bit.band(crc, 1)))
    end
  end
  return bit.bnot(crc)
end

local function chunk(kind, body)
  return body and big_endian(#body) .. kind .. body .. big_endian(crc32(kind .. body)) or ""
end

---A zlib stream of one block that is not compressed.
local function stored(text)
  local low, high = 1, 0
  for i = 1, #text do
    low = (low + text:byte(i)) % 65521
    high = (high + low) % 65521
  end
  local length = big_endian(#text):sub(3):reverse() .. big_endian(65535 - #text):sub(3):reverse()
  return "\120\1\1" .. length .. text .. big_endian(high * 65536 + low)
end

local COLOR_TYPES = { grey = 0, rgb = 2, palette = 3, grey_alpha = 4, rgb_alpha = 6 }

---One row of `columns` pixels, whose packed samples are `bytes`.
return function(image)
  local header = string.char(image.depth or 8, COLOR_TYPES[image.kind], 0, 0, 0)
  return table.concat {
    "\137PNG\r\n\26\n",
    chunk("IHDR", big_endian(image.columns) .. big_endian(image.rows or 1) .. header),
    chunk("gAMA", big_endian(100000)),
    chunk("eXIf", image.exif),
    chunk("PLTE", image.palette),
    chunk("tRNS", image.transparency),
    chunk("IDAT", stored("\0" .. string.char(unpack(image.bytes)))),
    chunk("IEND", ""),
  }
end
