---Named values in NumPy's `.npz` format.
local native = require "striate.native"
local option = require "striate.option"
local variables = require "striate.storage.variables"

local npz = { holds = variables.holds, accepts = variables.accepts }

---@class striate.NpzOptions
---@field compress? boolean

npz.save_options = { compress = option.flag(false, "make the file smaller, which takes longer") }

---@param path string
---@param values table<string, any>
---@param options striate.NpzOptions
function npz.save(path, values, options)
  local packed = variables.pack(values, variables.names(values))
  native.call("st_npz_save", path, packed, packed.count, options.compress)
end

---@param path string
---@return table<string, any>
function npz.load(path)
  return variables.load("st_npz_load", path)
end

return npz
