---What stands behind the device "cuda" in this run.
local st = require "striate"

local cuda = {}

---A card, or the shim.
cuda.is_present = #st.devices() > 1

cuda.is_shim = cuda.is_present and st.hardware("cuda"):find "^host shim" ~= nil

return cuda
