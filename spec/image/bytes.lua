---What the specs of image files share.
local st = require "striate"
local support = require "spec.support"

local bytes = {}

local path = support.temporary_folder() .. "/sample"

---Whole numbers of `size` bytes each, little-endian.
function bytes.little(size, ...)
  local list = {}
  for _, value in ipairs { ... } do
    for place = 0, size - 1 do
      list[#list + 1] = math.floor(value / 256 ^ place) % 256
    end
  end
  return string.char(unpack(list))
end

---The image in a file that has these bytes, and no ending to go by.
function bytes.read(content, options)
  local image = st.image.read(support.write_file(path, content), options)
  return image
end

function bytes.assert_unreadable(content, ...)
  support.write_file(path, content)
  support.assert_refused(function()
    st.image.read(path)
  end, path, ...)
end

function bytes.fixture(name)
  return support.read_file("spec/fixtures/images/" .. name)
end

return bytes
