---How a model and its timing are printed.
local Dataset = require "striate.dataset.class"
local Map = require "striate.map"
local disparity = require "striate.layers.disparity"
local encode = require "striate.model.encode"
local ffi = require "ffi"
local native = require "striate.native"

local report = {}

local EXAMPLE_SIDE = 256
local LAYER_COLUMNS = 70 -- leaves the tree room in a terminal of 80

---@param pipeline striate.Pipeline
---@param index integer
---@param input? any an `st_shape`
---@return any output nil if it is not known, or if the layer cannot take the input
local function shape_after(pipeline, index, input)
  local declaration = pipeline.layers[index].declaration
  if input and declaration.build then
    local chain = pipeline:chain(index, index)
    local fits, output = pcall(chain.shape, chain, input)
    return fits and output or nil
  end
end

---Breaks a layer's line between its options.
---@param text string
---@param indent string
---@return string
local function wrapped(text, indent)
  local lines = {}
  for part in text:gsub(", ([%w_]+=)", ",\n%1"):gmatch "[^\n]+" do
    if #lines > 0 and #lines[#lines] + #part < LAYER_COLUMNS then
      lines[#lines] = lines[#lines] .. " " .. part
    else
      lines[#lines + 1] = part
    end
  end
  return table.concat(lines, "\n" .. indent)
end

---@param lines string[]
---@param pipeline striate.Pipeline
---@param first integer
---@param shape? any what layer `first` takes
---@param indent string
local function add_layers(lines, pipeline, first, shape, indent)
  for i = first, #pipeline.layers do
    local item, is_last = pipeline.layers[i], i == #pipeline.layers
    local state = item:unfitted_part() == item and "  (not fitted)" or ""
    local below = indent .. (is_last and "   " or "│  ")
    local text = wrapped(tostring(item) .. state, below .. (" "):rep(#item.type + 1))
    lines[#lines + 1] = indent .. (is_last and "└─ " or "├─ ") .. text
    local paths = pipeline:paths(i)
    for k, path in ipairs(paths) do
      lines[#lines + 1] = below .. (k == #paths and "└─ " or "├─ ") .. "branch " .. k
      add_layers(lines, path, i, shape, below .. (k == #paths and "   " or "│  "))
    end
    shape = shape_after(pipeline, i, shape)
    if shape then
      lines[#lines + 1] = below .. "  → " .. Map.describe_shape(shape)
    end
  end
end

---The layers, with what each gives for a square grey image as far as that is known.
---@param model striate.Model
---@return string
function report.tree(model)
  local pipeline, eyes = model.pipeline, 1
  pipeline:each_layer(function(path, index)
    eyes = disparity.is_layer(path.layers[index]) and 2 or eyes
  end)
  eyes = model.eyes or eyes
  local shape, lines = ffi.new "st_shape", { "model on " .. model.device }
  native.call("st_shape_of_image", eyes, 1, EXAMPLE_SIDE, EXAMPLE_SIDE, shape)
  add_layers(lines, pipeline, 1, shape, "")
  if table.concat(lines):find "→" then
    local example = ("%d x %d grey %s"):format(
      EXAMPLE_SIDE,
      EXAMPLE_SIDE,
      eyes == 2 and "pair" or "image"
    )
    lines[1] = lines[1] .. ", with shapes for a " .. example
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
---@param input any a dataset, or rows
---@return striate.Profile
function report.profile(pipeline, input)
  local seconds = ffi.new("double[?]", #pipeline.layers + 2) -- with room for an implied Flatten
  encode.rows(pipeline, input, seconds)
  local names = { "reading" }
  for i, item in ipairs(pipeline.layers) do
    names[i + 1] = item.name
  end
  if pipeline.layers[#pipeline.layers].declaration.output == "map" then
    names[#names + 1] = "flattening"
  end
  local profile = { total = 0, items = Dataset.is(input) and input.size or input:size(1) }
  for i, name in ipairs(names) do
    profile[i] = { name = name, seconds = seconds[i - 1] }
    profile.total = profile.total + seconds[i - 1]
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
