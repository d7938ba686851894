---The warning about numbers that a float cannot hold.
local errors = require "striate.errors"

---@param source string such as "'a.npy'"
---@param count number|ffi.cdata* how many there were
return function(source, count)
  if count > 0 then
    errors.warn("%s has values too large for float32; %d became infinite", source, tonumber(count))
  end
end
