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
  return construct(options):with { branches = chains }
end

return branch
