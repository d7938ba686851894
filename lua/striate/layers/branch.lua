---Branch: several chains of layers on one input, with their vectors joined. A model runs it by
---following each chain, so it has no arithmetic of its own.
local errors = require "striate.errors"
local layer = require "striate.layer"
local option = require "striate.option"

local branch = {}

---@type striate.Declaration
local OF_MAPS = {
  type = "Branch",
  help = "Feeds one input to several chains of layers, and joins their vectors.",
  input = "map",
  output = "vector",
  options = {},
}
local construct = layer.declare(OF_MAPS)

---What a Branch becomes where its input is a vector.
branch.OF_VECTORS = option.copy(OF_MAPS)
branch.OF_VECTORS.input = "vector"

local DEEPEST, MOST_LAYERS = 100, 10000

---One Branch may be used many times in another, so a few lines could describe a vast model.
---@param chains striate.Layer[][]
---@param depth integer
---@param count integer of the layers so far
---@return integer count with those of the chains
local function check_extent(chains, depth, count)
  if depth > DEEPEST then
    errors.raise("a Branch may lie within others at most %d deep", DEEPEST)
  end
  for _, chain in ipairs(chains) do
    count = count + #chain
    if count > MOST_LAYERS then
      errors.raise("a Branch may have at most %d layers in all", MOST_LAYERS)
    end
    for _, item in ipairs(chain) do
      count = item.branches and check_extent(item.branches, depth + 1, count) or count
    end
  end
  return count
end

---The chains come first: `st.Branch{ {st.C2{}}, {st.Population{}} }`.
---@param given { [integer]: striate.Layer[], name: string? }
---@return striate.Layer
function branch.new(given)
  local chains, options = option.split("Branch", given)
  if #chains == 0 then
    errors.raise "Branch takes lists of layers, as in st.Branch{{st.C2{}}, {st.Population{}}}"
  end
  for k, chain in ipairs(chains) do
    chains[k] = layer.is(chain) and { chain } or option.copy(chain)
    layer.check_list(chains[k], "branch " .. k)
  end
  check_extent(chains, 1, 0)
  return construct(options):with { branches = chains }
end

return branch
