---Masks that say which units of a template count.
local Tensor = require "striate.tensor"
local create = require "striate.tensor.create"
local ffi = require "ffi"
local native = require "striate.native"

local AFFERENTS_STREAM = 0xaffe0

---@param activity striate.Tensor templates x features x size x size
---@return striate.Tensor mask of the strongest feature at each position
local function dominant(activity)
  local features = create.arange(activity:size(2)):reshape(-1, 1, 1):to(activity:device())
  return activity:argmax(2):unsqueeze(2):eq(features)
end

---Floyd's algorithm, which takes one draw for each choice.
---@param draws number[] uniform in [0, 1)
---@param units integer
---@return integer[] chosen distinct numbers from 0 to units - 1
local function choose(draws, units)
  local chosen, is_chosen = {}, {}
  for i, draw in ipairs(draws) do
    local last = units - #draws + i - 1
    local unit = math.floor(draw * (last + 1))
    chosen[i] = is_chosen[unit] and last or unit
    is_chosen[chosen[i]] = true
  end
  return chosen
end

---If all that are drawn are silent, the template's strongest unit takes the place of one.
---@param activity striate.Tensor templates x features x size x size
---@param count integer
---@param context { seed: integer, stream: integer }
---@return striate.Tensor mask
local function random(activity, count, context)
  local templates = activity:size(1)
  local units = activity:count() / templates
  local shape = { templates, math.min(count, units) }
  local draws = create.uniform(shape, context.seed, AFFERENTS_STREAM + context.stream):totable()
  local strongest = activity:reshape(templates, -1):abs():argmax(2):totable()
  local values = native.array("float", activity:count())
  native.call("st_tensor_read", activity, values)

  for k = 1, templates do
    local template, chosen, is_silent = values + (k - 1) * units, choose(draws[k], units), true
    for _, unit in ipairs(chosen) do
      is_silent = is_silent and template[unit] == 0
    end
    chosen[1] = is_silent and strongest[k] - 1 or chosen[1]
    ffi.fill(template, units * ffi.sizeof "float") -- from here on it is the mask
    for _, unit in ipairs(chosen) do
      template[unit] = 1
    end
  end
  local mask = Tensor.empty(activity:shape(), activity:device())
  native.call("st_tensor_write", mask, values)
  return mask
end

---@param afferents "all"|"dominant"|integer
---@param activity striate.Tensor templates x features x size x size
---@param context { seed: integer, stream: integer }
---@return striate.Tensor? mask nil if all count
return function(afferents, activity, context)
  if type(afferents) == "number" then
    return random(activity, afferents, context)
  end
  return afferents == "dominant" and dominant(activity) or nil
end
