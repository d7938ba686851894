---Where a figure goes: to a file, whose extension gives its format, or to the terminal.
local errors = require "striate.errors"
local file = require "striate.image.file"
local output = require "striate.storage.output"

local target = {}

---@class striate.Target
---@field format "png"|"svg"|"pdf"|"terminal"
---@field path string?

local FORMATS = { png = true, svg = true, pdf = true }

---Refuses a path that cannot be written.
---@param path string?
---@return striate.Target
function target.of(path)
  if path == nil then
    return { format = "terminal" }
  end
  local format = file.path(path):lower():match "%.(%a+)$"
  if not FORMATS[format] then
    errors.raise("the path must end in .png, .svg or .pdf, unlike %s", errors.describe(path))
  end
  output.check(path)
  return { format = format, path = path }
end

---The last two arguments of a function that draws, of which the path may be left out.
---@param path any
---@param options any
---@return any path, any options
function target.arguments(path, options)
  if options == nil and type(path) == "table" and getmetatable(path) == nil then
    return nil, path
  end
  return path, options
end

return target
