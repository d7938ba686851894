---Writes BMP files byte by byte. `tables` lies between the header and the pixels in `data`.
local little = require("spec.image.bytes").little

return function(image)
  local tables = image.tables or ""
  return table.concat {
    "BM",
    little(4, 0, 0, 54 + #tables, image.header_size or 40, image.columns, image.rows or 1),
    little(2, 1, image.bits),
    little(4, image.compression or 0, 0, 0, 0, 0, 0),
    tables,
    image.data,
  }
end
