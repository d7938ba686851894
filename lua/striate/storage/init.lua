---Saving and loading, in the format that a file's extension names.
local Tensor = require "striate.tensor"
local errors = require "striate.errors"
local ffi = require "ffi"
local native = require "striate.native"

local storage = {}

---@class striate.Format
---@field holds string
---@field accepts fun(value: any): boolean
---@field save fun(path: string, value: any)
---@field load fun(path: string): any

---@type striate.Format
local npy = {
  holds = "a tensor",
  accepts = Tensor.is,
  save = function(path, tensor)
    native.call("st_npy_save", path, tensor)
  end,
  load = function(path)
    local overflows = ffi.new "int64_t[1]"
    local tensor = Tensor.result("st_npy_load", path, overflows)
    if overflows[0] > 0 then
      local count = tonumber(overflows[0])
      errors.warn("'%s' has values too large for float32; %d became infinite", path, count)
    end
    return tensor
  end,
}

local CHOICES = "use .npy for a tensor or .striate for a model"

---@param caller string
---@param path any
---@return striate.Format
local function format_of(caller, path)
  if type(path) ~= "string" then
    errors.raise("%s takes a path first, not %s", caller, errors.describe(path))
  elseif path:find("\0", 1, true) then
    errors.raise("%s takes a path with no zero byte in it", caller)
  end
  local extension = (path:match "%.[^./]*$" or ""):lower()
  if extension == ".striate" then
    return require "striate.storage.model_file"
  elseif extension ~= ".npy" then
    errors.raise("%s knows no format for '%s'; %s", caller, path, CHOICES)
  end
  return npy
end

---Writes a tensor as `.npy` or a model as `.striate`. If it fails, an older file stays whole.
---@param path string
---@param value any
function storage.save(path, value)
  local format = format_of("st.save", path)
  if not format.accepts(value) then
    local given = errors.describe(value)
    errors.raise("'%s' would hold %s, not %s; %s", path, format.holds, given, CHOICES)
  end
  format.save(path, value)
end

---Reads a tensor from `.npy`, onto the CPU, or a model from `.striate`, onto the default device.
---@param path string
---@return any
function storage.load(path)
  return format_of("st.load", path).load(path)
end

return storage
