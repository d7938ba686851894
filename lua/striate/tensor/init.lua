---Tensors of float32, with all their methods.
local Tensor = require "striate.tensor.class"

return Tensor
