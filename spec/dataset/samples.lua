---Folders of images that tell which one they are.
local png = require "spec.image.png_builder"
local support = require "spec.support"

local samples = {}

---A folder in which the i-th image is one pixel of i / 255.
function samples.folder_of(names)
  local root = support.temporary_folder()
  for i, name in ipairs(names) do
    support.write_file(root .. "/" .. name, png { kind = "grey", columns = 1, bytes = { i } })
  end
  return root
end

---Which images of `folder_of` a dataset holds, by item and eye.
function samples.contents(data)
  local numbers = {}
  for i = 1, data.size do
    for _, image in ipairs { data:get(i) } do
      numbers[#numbers + 1] = math.floor(255 * image:get(1, 1) + 0.5)
    end
  end
  return numbers
end

return samples
