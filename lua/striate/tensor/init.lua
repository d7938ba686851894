---Tensors of float32, with all their methods.
local Tensor = require "striate.tensor.class"

require "striate.tensor.arithmetic"
require "striate.tensor.reduce"
require "striate.tensor.rearrange"
require "striate.tensor.print"

return Tensor
