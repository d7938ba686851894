---Options that several layers have, and their form in the engine.
local disparity = require "striate.layers.disparity"
local ffi = require "ffi"
local layer = require "striate.layer"
local option = require "striate.option"

local shared = {}

---Keeps an edge that is exact on paper from depending on rounding.
shared.SLACK = 1e-6

shared.CARRIES = { winner = "ST_CARRY_WINNER", max = "ST_CARRY_MAX" }

---@return striate.Option
function shared.carry()
  return option.choice({ "winner", "max" }, "keep the strongest unit's disparity, or the largest")
end

---@return striate.Option
function shared.weighting()
  return option.choice({ "activity", "none" }, "whether a disparity counts as much as it is active")
end

---@param scale number
---@return striate.Option
function shared.gain(scale)
  local help = "multiplies disparity; if left out, %g over the last disparity layer's widest shift"
  return option.number(nil, help:format(scale))
end

---An `inherit` that completes `gain`, so that the cameras' baseline does not matter.
---@param scale number
---@return fun(layer: striate.Layer, flow: striate.Flow)
function shared.inherit_gain(scale)
  return function(self, flow)
    local low, high = disparity.bounds(flow.range)
    local gain = scale / math.max(math.abs(low), math.abs(high), 1)
    layer.inherit(self, "gain", flow.range and gain, gain)
  end
end

---@param item striate.Layer
---@return ffi.cdata*
function shared.readout(item)
  local values = { gain = item.gain, weighted = item.weighting ~= "none" }
  return (ffi.new("st_readout_options", values))
end

return shared
