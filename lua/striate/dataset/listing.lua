---Finds the images under a folder.
local errors = require "striate.errors"
local lfs = require "lfs"
local native = require "striate.native"

local listing = {}

-- A file with one of these endings counts even if it cannot be decoded, so that a damaged image or
-- one in another format is reported when it is read rather than quietly left out.
local IMAGE_ENDINGS = {}
for ending in ("png jpg jpeg tif tiff bmp gif webp heic pgm ppm"):gmatch "%S+" do
  IMAGE_ENDINGS[ending] = true
end

---A run of digits in a form whose bytes sort by its value.
---@param digits string
---@return string
local function by_value(digits)
  local significant = digits:gsub("^0+", "")
  return ("%03d%s"):format(#significant, significant)
end

---Sorts "img2" before "IMG10". LuaJIT compares strings by their bytes, whatever the locale.
---@param names string[]
local function sort_naturally(names)
  local keys = {}
  for _, name in ipairs(names) do
    keys[name] = name:lower():gsub("%d+", by_value) .. "\0" .. name
  end
  table.sort(names, function(a, b)
    return keys[a] < keys[b]
  end)
end

---@param folder string
---@return string[] names of what is in the folder and not hidden
local function visible_entries(folder)
  local is_open, next_entry, directory = pcall(lfs.dir, folder)
  if not is_open then
    errors.raise(
      "cannot read the folder '%s': %s",
      folder,
      tostring(next_entry):match "[^:]*$":sub(2)
    )
  end
  local names = {}
  for name in next_entry, directory do
    if name:sub(1, 1) ~= "." then
      names[#names + 1] = name
    end
  end
  sort_naturally(names)
  return names
end

---@param path string
---@param mode string? nil for a link that leads nowhere
---@return boolean
function listing.is_image(path, mode)
  if IMAGE_ENDINGS[path:lower():match "%.(%w+)$"] then
    return mode == "file" or mode == nil
  end
  return mode == "file" and native.C.st_image_is_known(path)
end

---The images under `root`, in natural order. Links are followed, unless they lead back up.
---@param root string
---@return string[] paths relative to `root`
function listing.images(root)
  local found, is_ancestor = {}, {}

  local function visit(folder, prefix)
    local names = visible_entries(folder)
    local identity = ("%.0f:%.0f"):format(
      lfs.attributes(folder, "dev"),
      lfs.attributes(folder, "ino")
    )
    if is_ancestor[identity] then
      return
    end
    is_ancestor[identity] = true
    for _, name in ipairs(names) do
      local path = folder .. "/" .. name
      local mode = lfs.attributes(path, "mode")
      if mode == "directory" then
        visit(path, prefix .. name .. "/")
      elseif listing.is_image(path, mode) then
        found[#found + 1] = prefix .. name
      end
    end
    is_ancestor[identity] = nil
  end

  visit(root, "")
  if #found == 0 then
    errors.raise("there are no images in '%s'", root)
  end
  return found
end

return listing
