---The warning about numbers that a float cannot hold.
local errors = require "striate.errors"

---@param source string such as "'a.npy'"
---@param count number|ffi.cdata* how many there were
return function(source, count)
  if count > 0 then
    local fate = "became infinite or, as whole numbers beyond 2^24, were rounded"
    errors.warn("%s has values too large for float32; %d %s", source, tonumber(count), fate)
  end
end
