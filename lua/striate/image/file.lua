---What every reader of image files takes: a path, and options.
local errors = require "striate.errors"
local ffi = require "ffi"
local option = require "striate.option"

local file = {}

---@class striate.ImageOptions
---@field color? boolean
---@field background? number
---@field page? integer

---Adds the options that every reader of images takes.
---@param options table<string, striate.Option>
---@return table<string, striate.Option>
function file.with_options(options)
  options.color = option.flag(false, "give red, green and blue instead of grey")
  local help = "the grey that shows through where the image is transparent"
  options.background = option.custom(0.5, help, "from 0 to 1", function(value)
    return option.is_finite(value) and value >= 0 and value <= 1
  end)
  options.page = option.count(nil, "which page of a TIFF that has several")
  return options
end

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

---@param options striate.ImageOptions already checked
---@return ffi.cdata* options as an `st_image_options`
function file.reading(options)
  local reading = ffi.new("st_image_options", options)
  return reading
end

return file
