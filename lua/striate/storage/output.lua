---Files that are written whole or not at all.
local file = require "striate.image.file"
local native = require "striate.native"

local output = {}

---Raises the error that saving to `path` would raise for want of a folder or of permission. Call it
---ahead of long work. It changes no file.
---@param path string
function output.check(path)
  native.call("st_check_writable", file.path(path))
end

---If this fails, an older file stays whole.
---@param path string
---@param bytes string
function output.write(path, bytes)
  native.call("st_bytes_save", file.path(path), bytes, #bytes)
end

return output
