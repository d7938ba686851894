---The disparities that D1 finds in one rectified pair, as a picture:
---
---    build/striate examples/disparity.lua [LEFT RIGHT]
local argparse = require "argparse"
local st = require "striate"

local parser = argparse("disparity.lua", "Shows D1's disparities in a pair, or in a rendered one.")
parser:argument("left", "the left image"):args "?"
parser:argument("right", "the right image"):args "?"
parser:option("-o --output", "the picture to write", "disparity.png")
parser
  :option("--size", "resize the shorter side to this (default: as it is, up to 512)")
  :convert(tonumber)
parser
  :option("--low", "the least disparity to search (default: found from the pair)")
  :convert(tonumber)
parser:option("--high", "the largest disparity to search"):convert(tonumber)
parser:option("--rows", "rows above and below that help in matching", "4", tonumber)
parser:option("--truth", "an image of the left eye's true disparity; 0 is unknown")
parser:option("--truth-scale", "its 8-bit grey levels to a pixel of disparity", "1", tonumber)
local options = parser:parse(arg)
if options.left and not options.right then
  parser:error "give both the left and the right image"
elseif (options.low == nil) ~= (options.high == nil) then
  parser:error "give both --low and --high"
elseif options.truth and options.size then
  parser:error "--truth is compared at the images' own size, so leave out --size"
end
st.check_writable(options.output)

local data, truth, is_known
if options.left then
  data = st.dataset.files({ { options.left, options.right } }):cache()
else
  data = st.stimuli.solids({ count = 1 }):select { 1 }
  truth, is_known = data:truth(1)
end
local left, right = data:get(1)
if options.truth then
  truth = st.image.read(options.truth) * 255 / options.truth_scale
  is_known = truth:gt(0)
end

local is_large = math.min(unpack(left:shape())) > 512
local size = options.size or (is_large and not truth and 512)
local range = options.low and { options.low, options.high }
  or { st.eval.disparity_range(data, { size = size }) }
print(("searching range = {%g, %g}"):format(range[1], range[2]))

local model = st.model {
  st.Pyramid { size = size, levels = 1 },
  st.S1 {},
  st.D1 { range = range, rows = options.rows },
}
local stages = model:forward(left, right)
local activity, disparity = stages.D1:activity(1):to "cpu", stages.D1:disparity(1):to "cpu"
local is_active = activity:gt(model:layer("D1").threshold)

---The part of a base-sized image under D1's units; S1's filters cannot reach its border.
---@param image striate.Tensor
---@return striate.Tensor
local function under_units(image)
  local rows, columns = activity:size(2), activity:size(3)
  local border = (image:size(1) - rows) / 2
  return image:narrow(1, border + 1, rows):narrow(2, border + 1, columns)
end

local scale = { range[1] - 0.5, range[2] + 0.5 }
local panels = {
  { under_units(stages.Pyramid:activity(1)[1]), title = "left image" },
  { stages.D1, merge = true, range = scale, title = "D1, strongest orientation" },
}

if truth and not options.size then
  local is_judged = is_active * under_units(is_known)
  local is_right = (disparity - under_units(truth)):abs():le(1) * is_judged
  print(
    ("within 1 px of the truth: %.3f of the active units"):format(is_right:sum() / is_judged:sum())
  )
  local mask = under_units(is_known)
  panels[3] = { under_units(truth), disparity = true, mask = mask, range = scale, title = "truth" }
end

st.show(panels, options.output)
print(
  ("wrote %s: the left image, its disparities (orange is nearer)%s"):format(
    options.output,
    panels[3] and " and the truth" or ""
  )
)
