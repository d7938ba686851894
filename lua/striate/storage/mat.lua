---Named values in MATLAB's `.mat` format.
local errors = require "striate.errors"
local ffi = require "ffi"
local native = require "striate.native"
local npz = require "striate.storage.npz"
local option = require "striate.option"
local variables = require "striate.storage.variables"

local LONGEST_NAME = 63

local mat = { holds = variables.holds, accepts = variables.accepts }

---@class striate.MatOptions: striate.NpzOptions
---@field version? "auto"|"7.3"

mat.save_options = {
  compress = npz.save_options.compress,
  version = option.choice({ "auto", "7.3" }, "auto is 5, unless a variable has 2 GB or more"),
}

---@param path string
---@param values table<string, any>
---@param options striate.MatOptions
function mat.save(path, values, options)
  local names = variables.names(values)
  for _, name in ipairs(names) do
    if not name:find "^%a[%w_]*$" or #name > LONGEST_NAME then
      local rule = "a letter and then letters, digits or _"
      errors.raise(
        "MATLAB cannot name a variable '%s'; use %s, at most %d",
        name,
        rule,
        LONGEST_NAME
      )
    end
  end
  local packed = variables.pack(values, names)
  local settings = ffi.new("st_mat_options", options.compress, options.version == "7.3")
  native.call("st_mat_save", path, packed, packed.count, settings)
end

---@param path string
---@return table<string, any>
function mat.load(path)
  return variables.load("st_mat_load", path)
end

return mat
