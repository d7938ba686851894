local Tensor = require "striate.tensor"
local create = require "striate.tensor.create"
local errors = require "striate.errors"
local ffi = require "ffi"
local layer = require "striate.layer"
local native = require "striate.native"
local option = require "striate.option"
local shared = require "striate.layers.shared_options"

local GAIN = 0.3
local inherit_gain = shared.inherit_gain(GAIN)

---@param self striate.Layer
---@return boolean
local function is_limited(self)
  return self.reach ~= nil or self.scales ~= nil
end

---@param s2 striate.Layer
---@return { origins: striate.Tensor }
local function origins_of(s2)
  if not s2.source then
    errors.raise("%s has ready-made templates, which come from no place; give origins", s2.label)
  end
  local origins = {}
  for i, source in ipairs(s2.source) do
    origins[i] = { source.level, source.y, source.x }
  end
  return { origins = create.tensor(origins) }
end

return layer.declare {
  type = "C2",
  help = "Gives each feature's maximum over places and scales, with its disparity.",
  input = "map",
  output = "vector",
  options = {
    carry = shared.carry(),
    gain = shared.gain(GAIN),
    weighting = shared.weighting(),
    reach = option.number(nil, "look only this share of the image from a template's origin"),
    scales = option.integer(nil, "look only this many levels from a template's origin"),
    origins = Tensor.option "templates x 3: level, y and x; the S2's sources if left out",
  },
  arrays = { "origins" },
  learns = { "origins" },
  fits_if = is_limited,
  follows_dictionary = true,

  fit = function(_, input)
    return origins_of(input.flow.dictionary)
  end,

  check = function(self)
    if self.origins and not is_limited(self) then
      errors.raise "origins have no effect without reach or scales; try reach = 0.0575"
    end
  end,

  inherit = function(self, flow)
    inherit_gain(self, flow)
    if is_limited(self) and not self.origins and not flow.dictionary then
      errors.raise "reach and scales count from where a template was taken; put an S2 before it"
    elseif is_limited(self) and not self.is_frozen and flow.dictionary then
      rawset(self, "learned", flow.dictionary.learned and origins_of(flow.dictionary))
    end
  end,

  build = function(self)
    local options = ffi.new("st_c2_options", {
      carry = shared.CARRIES[self.carry],
      readout = shared.readout(self),
      reach = self.reach or 1,
      scales = self.scales or native.C.ST_MAX_LEVELS,
    })
    return native.create("st_layer", "st_layer_c2", self.label, options, self.origins)
  end,
}
