---Relief from one eye: templates learned from pairs are matched to single images by shape, and lay
---down the disparities that they remember.
---
---    build/striate examples/depth.lua [--quick]
local argparse = require "argparse"
local st = require "striate"

local parser = argparse("depth.lua", "Estimates the relief of rendered solids from one eye.")
parser:flag("--quick", "fewer templates and images")
parser:option("--seed", "of the dictionary and the scenes", "1", tonumber)
parser:option("-o --output", "the picture to write", "depth.png")
local options = parser:parse(arg)
st.check_writable(options.output)

local EDGE_STEP = 0.02 -- the change between neighbouring pixels that makes an edge
local EDGE_REACH = 4 -- pixels
local SHOWN_IMAGES = 4
local METHODS = { "best", "sum" }

---An image against itself moved by one pixel, in either direction.
---@param image striate.Tensor
---@param dim integer
---@return striate.Tensor, striate.Tensor
local function neighbours(image, dim)
  local length = image:size(dim) - 1
  return image:narrow(dim, 1, length), image:narrow(dim, 2, length)
end

---1 within EDGE_REACH pixels of an edge, and 0 elsewhere.
---@param image striate.Tensor
---@return striate.Tensor
local function near_edges(image)
  local near = st.zeros(image:shape())
  for step = 1, EDGE_REACH do
    local source = step == 1 and image or near:gt(0)
    for dim = 1, 2 do
      local before, after = neighbours(source, dim)
      local is_edge = (after - before):abs():gt(EDGE_STEP)
      for _, side in ipairs { neighbours(near, dim) } do
        side:copy(side + is_edge)
      end
    end
  end
  return near:gt(0)
end

---@param values striate.Tensor
---@param mask striate.Tensor
---@return striate.Tensor values less their mean within the mask, and 0 outside it
local function centred(values, mask)
  return (values - (values * mask):sum() / mask:sum()) * mask
end

---Pearson's r within a mask.
---@param a striate.Tensor
---@param b striate.Tensor
---@param mask striate.Tensor
---@return number
local function correlation(a, b, mask)
  a, b = centred(a, mask), centred(b, mask)
  return (a * b):sum() / math.sqrt((a * a):sum() * (b * b):sum())
end

---@param relief striate.Tensor
---@param mask striate.Tensor
---@param title string
---@return table item for `st.show`
local function relief_panel(relief, mask, title)
  return { centred(relief, mask), mask = mask, palette = "signed", title = title }
end

local templates = options.quick and 256 or 1024
local model = st.model {
  st.Pyramid {},
  st.S1 {},
  st.D1 {},
  st.C1 {},
  st.S2 { templates = templates, size = 8 },
}
model:fit(
  st.stimuli.solids { count = options.quick and 16 or 100, seed = options.seed },
  { seed = options.seed }
)

local data = st.stimuli.solids { count = options.quick and 2 or 25, seed = options.seed + 1 }
local sums, panels = { 0, 0 }, {}
for i = 1, data.size do
  local image = data:get(i)
  local truth, on_solid = data:truth(i)
  local judged = near_edges(image) * on_solid
  local row = { { image, title = "image" }, relief_panel(truth, on_solid, "truth") }
  for m, method in ipairs(METHODS) do
    local relief = model:depth(image, { method = method }):to "cpu"
    sums[m] = sums[m] + correlation(relief, truth, judged)
    table.insert(row, relief_panel(relief, on_solid, ("method = %q"):format(method)))
  end
  for _, panel in ipairs(i <= SHOWN_IMAGES and row or {}) do
    table.insert(panels, panel)
  end
end

print(
  ("Relief against the truth near edges, %d templates, %d unseen images:"):format(
    templates,
    data.size
  )
)
for m, method in ipairs(METHODS) do
  print(("  method = %-6s mean r = %.3f"):format(("%q"):format(method), sums[m] / data.size))
end
st.show(panels, options.output, { columns = 2 + #METHODS })
print(
  ("wrote %s: each image, its true relief and both estimates (red is nearer)"):format(
    options.output
  )
)
