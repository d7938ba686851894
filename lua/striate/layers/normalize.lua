local Tensor = require "striate.tensor"
local layer = require "striate.layer"

return layer.declare {
  type = "Normalize",
  help = "Gives each row unit length. A row of zeros stays as it is.",
  input = "vector",
  output = "vector",
  options = {},

  apply = function(_, rows)
    return Tensor.result("st_rows_normalize", rows)
  end,
}
