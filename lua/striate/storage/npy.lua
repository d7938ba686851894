---A tensor in NumPy's `.npy` format.
local Tensor = require "striate.tensor"
local ffi = require "ffi"
local native = require "striate.native"
local warn_of_overflow = require "striate.storage.overflow"

local npy = { holds = "a tensor", accepts = Tensor.is }

---@param path string
---@param tensor striate.Tensor
function npy.save(path, tensor)
  native.call("st_npy_save", path, tensor)
end

---@param path string
---@return striate.Tensor
function npy.load(path)
  local overflows = ffi.new "int64_t[1]"
  local tensor = Tensor.result("st_npy_load", path, overflows)
  warn_of_overflow("'" .. path .. "'", overflows[0])
  return tensor
end

return npy
