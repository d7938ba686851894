---Symmetric FastICA as it is usually written, on patches in rows and with plain tensor arithmetic.
local st = require "striate"

local fastica = {}

---Rows of patches, each less its own mean, and then centred.
function fastica.centre(patches)
  local rows = patches:to("cpu"):reshape(patches:size(1), -1)
  rows = rows - rows:mean(2):reshape(-1, 1)
  return rows - rows:mean(1)
end

function fastica.sources(patches, weights)
  return fastica.centre(patches):matmul(weights:to("cpu"):reshape(weights:size(1), -1):transpose())
end

function fastica.identity(size)
  return st.arange(1, size):reshape(size, 1):eq(st.arange(1, size))
end

function fastica.log_cosh(sources)
  return ((sources:exp() + (-sources):exp()) / 2):log():mean()
end

---Newton and Schulz's iteration, which converges once no singular value is above 1.
local function orthogonalise(matrix)
  matrix = matrix / math.sqrt((matrix * matrix):sum())
  for _ = 1, 40 do
    matrix = matrix * 1.5 - matrix:matmul(matrix:transpose()):matmul(matrix) * 0.5
  end
  return matrix
end

---The rotation that one step applies to the filters, given their white sources.
function fastica.step(sources)
  local count, size = sources:size(1), sources:size(2)
  local squashed = sources:tanh()
  local slopes = (1 - squashed * squashed):mean(1)
  local products = squashed:transpose():matmul(sources) / count
  return orthogonalise(products - fastica.identity(size) * slopes)
end

---The most that one step moves a filter, in 1 - |cos|.
function fastica.change(sources)
  local cosines = (fastica.step(sources) * fastica.identity(sources:size(2))):sum(1)
  return 1 - cosines:abs():min()
end

return fastica
