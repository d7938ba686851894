---How a model and its timing are printed.
local Map = require "striate.map"
local ffi = require "ffi"
local native = require "striate.native"

local report = {}

local EXAMPLE_SIDE = 256

---What each map layer gives for a square grey image, as far as the layers can take one.
---@param pipeline striate.Pipeline
---@param eyes integer
---@return string[]
local function example_shapes(pipeline, eyes)
  local shape, texts = ffi.new "st_shape", {}
  native.call("st_shape_of_image", eyes, 1, EXAMPLE_SIDE, EXAMPLE_SIDE, shape)
  for i = 1, pipeline.map_layers do
    local chain = pipeline:chain(i, i)
    local fits, output = pcall(chain.shape, chain, shape)
    if not fits then
      break
    end
    shape, texts[i] = output, Map.describe_shape(output)
  end
  return texts
end

---@param model striate.Model
---@return string
function report.tree(model)
  local eyes = model.eyes
  if not eyes then
    eyes = 1
    for _, item in ipairs(model.layers) do
      eyes = item.options.range and 2 or eyes
    end
  end
  local shapes = example_shapes(model.pipeline, eyes)
  local lines = { "model on " .. model.device }
  if #shapes > 0 then
    local input = eyes == 2 and "pair" or "image"
    lines[1] = ("%s, with shapes for a %d x %d %s"):format(
      lines[1],
      EXAMPLE_SIDE,
      EXAMPLE_SIDE,
      input
    )
  end
  for i, item in ipairs(model.layers) do
    local is_last = i == #model.layers
    local state = item:needs_fitting() and "  (not fitted)" or ""
    lines[#lines + 1] = (is_last and "└─ " or "├─ ") .. tostring(item) .. state
    if shapes[i] then
      lines[#lines + 1] = (is_last and "     " or "│    ") .. "→ " .. shapes[i]
    end
  end
  return table.concat(lines, "\n")
end

---Time by layer, as a list in the model's order after the entry "reading".
---@class striate.Profile
---@field [integer] { name: string, seconds: number }
---@field total number seconds
---@field items integer
local Profile = { __name = "profile" }

---@param pipeline striate.Pipeline
---@param seconds number[] of reading, of each layer, and of flattening a last map
---@param items integer
---@return striate.Profile
function report.profile(pipeline, seconds, items)
  local names = { "reading" }
  for i, item in ipairs(pipeline.layers) do
    names[i + 1] = item.name
  end
  if pipeline.layers[#pipeline.layers].declaration.output == "map" then
    names[#names + 1] = "flattening"
  end
  local profile = { total = 0, items = items }
  for i, name in ipairs(names) do
    profile[i] = { name = name, seconds = seconds[i] }
    profile.total = profile.total + seconds[i]
  end
  return setmetatable(profile, Profile)
end

---@return string
function Profile:__tostring()
  local lines = { ("%-14s %10s %6s"):format("stage", "ms an item", "share") }
  local function add(name, seconds)
    local each, share = 1000 * seconds / self.items, 100 * seconds / self.total
    lines[#lines + 1] = ("%-14s %10.4f %5.0f%%"):format(name, each, share)
  end
  for _, entry in ipairs(self) do
    add(entry.name, entry.seconds)
  end
  add("total", self.total)
  return table.concat(lines, "\n")
end

return report
