---Zip archives of texts and tensors.
local Tensor = require "striate.tensor"
local errors = require "striate.errors"
local ffi = require "ffi"
local native = require "striate.native"

local archive = {}

---@class striate.ArchiveEntry
---@field name string
---@field content string|striate.Tensor

---@param path string
---@param entries striate.ArchiveEntry[]
function archive.save(path, entries)
  local packed = ffi.new("st_archive_entry[?]", #entries)
  for i, entry in ipairs(entries) do
    packed[i - 1].name = entry.name
    if type(entry.content) == "string" then
      packed[i - 1].text = entry.content
    else
      packed[i - 1].tensor = entry.content.handle
    end
  end
  native.call("st_archive_save", path, packed, #entries)
end

---@class striate.ArchiveReader
---@field text fun(name: string): string
---@field tensor fun(name: string): striate.Tensor

---Calls `work` with the open archive, and closes that however it ends.
---@generic T
---@param path string
---@param work fun(reader: striate.ArchiveReader): T
---@return T
function archive.read(path, work)
  local handle = native.create("st_archive", "st_archive_open", path)
  local reader, is_read = {}, {}

  function reader.text(name)
    local text = ffi.new "const char *[1]"
    native.call("st_archive_text", handle, name, text)
    return ffi.string(text[0])
  end

  function reader.tensor(name)
    if is_read[name] then -- a small file could otherwise fill the memory
      errors.raise("entry %s is used twice", name)
    end
    is_read[name] = true
    return Tensor.result("st_archive_tensor", handle, name)
  end

  local succeeded, result = pcall(work, reader)
  native.C.st_archive_free(ffi.gc(handle, nil))
  if not succeeded then
    error(result, 0)
  end
  return result
end

return archive
