---Writes plain TIFF files byte by byte: each page is one strip, and then its tags.
local little = require("spec.image.bytes").little

local TAGS = {
  subfile = 254,
  columns = 256,
  rows = 257,
  bits = 258,
  compression = 259,
  photometric = 262,
  offset = 273,
  orientation = 274,
  channels = 277,
  length = 279,
  palette = 320,
  tile_columns = 322,
  tile_rows = 323,
  extra = 338,
  format = 339,
}
local DEFAULTS = { rows = 1, bits = 8, photometric = 1 }
local SHORT, LONG = 3, 4

---A tag whose value is a list has that at `spare`.
local function entry(tag, value, spare)
  if type(value) == "table" then
    return little(2, tag, SHORT) .. little(4, #value, spare)
  end
  return little(2, tag, LONG) .. little(4, 1, value)
end

local function page(fields, start, is_last)
  local values, entries = { offset = start + 4, length = #fields.strip }, {}
  local palette = little(2, unpack(fields.palette or {}))
  for name, tag in pairs(TAGS) do
    local value = fields[name] or values[name] or DEFAULTS[name]
    entries[#entries + 1] = value and entry(tag, value, start + 4 + #fields.strip)
  end
  table.sort(entries, function(a, b)
    return a:sub(1, 2):reverse() < b:sub(1, 2):reverse()
  end)
  return table.concat {
    little(4, start + 4 + #fields.strip + #palette), -- the link from what comes before
    fields.strip,
    palette,
    little(2, #entries),
    table.concat(entries),
    is_last and little(4, 0) or "",
  }
end

---Takes the fields of each page: its `strip` of bytes, and tags by the names above.
return function(...)
  local file = "II*\0"
  for i, fields in ipairs { ... } do
    file = file .. page(fields, #file, i == select("#", ...))
  end
  return file
end
