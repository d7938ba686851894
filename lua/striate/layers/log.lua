local Tensor = require "striate.tensor"
local layer = require "striate.layer"
local option = require "striate.option"

---@param value any
---@return boolean
local function is_offset(value)
  return option.is_finite(value) and value >= 0 and value <= 1e12
end

return layer.declare {
  type = "Log",
  help = "Takes the logarithm of each value plus an offset.",
  input = "vector",
  output = "vector",
  options = {
    offset = option.custom(1e-6, "keeps a value of 0 finite", "from 0 to 1e12", is_offset),
  },

  apply = function(self, rows)
    return Tensor.result("st_rows_log", rows, self.offset)
  end,
}
