local ffi = require "ffi"
local layer = require "striate.layer"
local native = require "striate.native"
local option = require "striate.option"
local shared = require "striate.layers.shared_options"

---@param size any
---@return boolean
local function is_size(size)
  return size == false or option.is_count(size) or option.is_list(size, option.is_count, 2)
end

return layer.declare {
  type = "Pyramid",
  help = "Resizes the image to a base, and makes ever smaller copies of that.",
  input = "map",
  output = "map",
  options = {
    size = option.custom(
      256,
      "the base's shorter side, its {rows, columns}, or false to keep the image's",
      "a whole number of 1 or more, {rows, columns} or false",
      is_size
    ),
    levels = option.count(10, "how many copies, the base included"),
    step = option.number(2 ^ 0.25, "how much smaller each level is than the last"),
    kernel = option.choice({ "linear", "cubic" }, "how to interpolate"),
  },

  reach = function(self, _, own_spacing)
    local widths = self.kernel == "cubic" and own_spacing > 1 and 2 or 1
    local radius = widths * own_spacing - 2 * shared.SLACK -- the weight at the edge is 0
    return radius, radius
  end,

  build = function(self)
    local settings = { levels = self.levels, step = self.step, cubic = self.kernel == "cubic" }
    if type(self.size) == "table" then
      settings.rows, settings.columns = self.size[1], self.size[2]
    else
      settings.size = self.size or 0
    end
    local options = ffi.new("st_pyramid_options", settings)
    return native.create("st_layer", "st_layer_pyramid", self.label, options)
  end,
}
