---Tells images from the other files that lie among them.
local errors = require "striate.errors"
local native = require "striate.native"
local walk = require "striate.dataset.walk"

local listing = {}

---@param words string
---@return table<string, boolean>
local function set_of(words)
  local set = {}
  for word in words:gmatch "%S+" do
    set[word] = true
  end
  return set
end

-- A file with one of these endings counts even if it cannot be decoded, so that a damaged image or
-- one in another format is reported when it is read rather than quietly left out.
local IMAGE_ENDINGS = set_of [[png jpg jpeg jpe jfif tif tiff bmp pbm pgm ppm pnm pfm
  gif webp heic heif avif jp2 jxl exr]]
local TEXT_ENDINGS = set_of "txt csv tsv md log"

---Notes on the participant P2 can start just as a PGM does.
---@param path string
---@return boolean
local function starts_with_p(path)
  local file = io.open(path, "rb")
  if not file then
    return false
  end
  local first = file:read(1)
  file:close()
  return first == "P"
end

---@param path string
---@param mode string? nil for a link that leads nowhere
---@return boolean
function listing.is_image(path, mode)
  local ending = path:lower():match "%.(%w+)$"
  if IMAGE_ENDINGS[ending] then
    return mode == "file" or mode == nil
  end
  return mode == "file"
    and native.C.st_image_is_known(path)
    and not (TEXT_ENDINGS[ending] and starts_with_p(path))
end

---The images under `root`, in natural order.
---@param root string
---@param faults striate.Faults
---@return string[] paths relative to `root`
function listing.images(root, faults)
  local found = {}
  walk(root, faults, function(name, mode)
    if listing.is_image(root .. "/" .. name, mode) then
      found[#found + 1] = name
    elseif not mode then -- it may be a class on a disk that is not mounted
      errors.warn("passed over '%s/%s', which leads nowhere", root, name)
    end
  end)
  if #found == 0 then
    faults:refuse_if_any()
    errors.raise("there are no images in '%s'", root)
  end
  return found
end

return listing
