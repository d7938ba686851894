---Population: each feature's share of the activity, region by region.
local ffi = require "ffi"
local layer = require "striate.layer"
local native = require "striate.native"
local option = require "striate.option"

---@param value any
---@return boolean
local function is_grid(value)
  return option.is_list(value, option.is_count, 2)
end

---@param value any
---@return boolean
local function is_list_of_grids(value)
  return option.is_list(value, is_grid)
end

return layer.declare {
  type = "Population",
  help = "Gives each feature's summed activity over the total of all features.",
  input = "map",
  output = "vector",
  options = {
    grid = option.custom(
      { { 1, 1 } },
      "ways to cut each level into regions, which are normalised one by one",
      "a list of {rows, columns}, each 1 or more",
      is_list_of_grids
    ),
  },
  build = function(self)
    local grids = ffi.new("st_grid[?]", #self.grid)
    for i, grid in ipairs(self.grid) do
      grids[i - 1] = grid
    end
    return native.create("st_layer", "st_layer_population", self.label, grids, #self.grid)
  end,
}
