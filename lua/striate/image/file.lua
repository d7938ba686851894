---What every reader of image files takes: a path, and options.
local errors = require "striate.errors"
local ffi = require "ffi"
local option = require "striate.option"

local file = {}

---@class striate.ImageOptions
---@field color? boolean
---@field background? number

local OPTIONS = {
  color = option.flag(false, "give red, green and blue instead of grey"),
  background = option.number(0.5, "the grey that shows through where the image is transparent"),
}

---@param value any
---@return boolean
function file.is_path(value)
  return type(value) == "string" and value ~= "" and not value:find("\0", 1, true)
end

---Checks a path, and spells out the `~` of the home folder as a shell would.
---@param value any
---@return string
function file.path(value)
  if not file.is_path(value) then
    errors.raise("expected a path, not %s", errors.describe(value))
  elseif value ~= "~" and not value:find "^~/" then
    return value
  end
  local home = os.getenv "HOME" or ""
  if home == "" then
    errors.raise("'%s' starts with ~, but HOME is not set", value)
  end
  return home .. value:sub(2)
end

---@param owner string the function, for messages
---@param given striate.ImageOptions?
---@return ffi.cdata* options as an `st_image_options`
function file.options(owner, given)
  local options = option.read(owner, OPTIONS, given)
  if options.background < 0 or options.background > 1 then
    errors.raise("%s: background must be from 0 to 1, not %g", owner, options.background)
  end
  local reading = ffi.new("st_image_options", options)
  return reading
end

return file
