-- The perceptual manifold model: learn filters from scenes, embed the scenes, retrieve similar ones.
local argparse = require "argparse"
local st = require "striate"

local parser = argparse("scenes.lua", "Embeds a folder of scenes, and scores their retrieval.")
parser:argument("folder", "holds <class>/<image>; made-up scenes if left out"):args "?"
parser:option("-o --output", "the folder for the figures", ".")
parser:option("--format", "of the figures", "png"):choices { "png", "svg", "pdf" }
parser:flag("--improved", "use presets.manifold_plus, not the paper's model")
parser:flag("--quick", "a small model, to try things out")
local options = parser:parse()

local function figure(name)
  return ("%s/scenes-%s.%s"):format(options.output, name, options.format)
end
st.plot.check(figure "filters")

local data = options.folder and st.dataset.folder(options.folder)
  or st.stimuli.leaves { count = options.quick and 20 or 100 }
if not data.labels then
  parser:error(options.folder .. " needs a folder of images for each class")
end

local preset = options.improved and st.presets.manifold_plus or st.presets.manifold
local small = { filters = 32, size = 8, patches = 5000, dims = 8, neighbors = 20 }
local model = preset(options.quick and small or {})
local points = model:fit_encode(data)
local retrieval = st.eval.retrieval(points, data.labels, { k = 6 })

print(model)
print(("\nPrecision@6 over %d images: %.3f"):format(data.size, retrieval.precision))
for _, class in ipairs(retrieval.classes) do
  print(("  %-14s %.3f"):format(class, retrieval.per_class[class]))
end

---The coordinate that best tells the images of some classes from the rest, and its area under the
---ROC curve: the share of pairs, one image from each side, that it puts in the right order.
---@param chosen table<string, boolean>
---@param taken? integer a coordinate to pass over
---@return integer coordinate
---@return number area
local function best_coordinate(chosen, taken)
  local inside, outside = {}, {}
  for i, label in ipairs(data.labels) do
    table.insert(chosen[label] and inside or outside, i)
  end
  local best, best_area = 1, 0
  for coordinate = 1, points:size(2) do
    local values = points:select(2, coordinate)
    local area = values:index(1, inside):reshape(-1, 1):gt(values:index(1, outside)):mean()
    area = math.max(area, 1 - area)
    if area > best_area and coordinate ~= taken then
      best, best_area = coordinate, area
    end
  end
  return best, best_area
end

-- The two directions that the figures follow: those that mean something, if the classes are known.
local dims, meanings = { 1, 2 }, { "coordinate 1", "coordinate 2" }
local KNOWN_CLASSES = "Bedroom Coast Forest Highway InsideCity Kitchen LivingRoom Mountain Office "
  .. "OpenCountry Street Suburb TallBuilding"
if table.concat(retrieval.classes, " ") == KNOWN_CLASSES then
  local natural = { Coast = true, Forest = true, Mountain = true, OpenCountry = true }
  local open = { Coast = true, Highway = true, OpenCountry = true }
  local first, area = best_coordinate(natural)
  print(("\nNatural or built: coordinate %d, AUC %.3f"):format(first, area))
  print(("Open or closed:   coordinate %d, AUC %.3f"):format(best_coordinate(open)))
  -- One coordinate may be the best at both, but a plane needs two.
  local second, second_area = best_coordinate(open, first)
  dims = { first, second }
  meanings = {
    ("natural or built (%d, AUC %.2f)"):format(first, area),
    ("open or closed (%d, AUC %.2f)"):format(second, second_area),
  }
end

---Three standard deviations about a coordinate's mean. LLE throws a few points far out, and a plot
---that held them would squeeze all others into a corner.
local function bulk(dim)
  local values = points:select(2, dim)
  return { values:mean() - 3 * values:std(), values:mean() + 3 * values:std() }
end

st.show(data, figure "classes")
-- The basis shows what each filter responds to; the weights are its sharpened counterpart.
st.show(model:layer "ICA", figure "filters")
st.show(retrieval, figure "nearest", { data = data })
st.plot.lines(model:forward(data:get(1)).Population, figure "population", {
  title = ("The population code of %s"):format(data.names[1]),
  xlabel = "unit",
  ylabel = "share of the response",
})
st.plot.scatter(points, figure "manifold", {
  labels = data.labels,
  dims = { 1, 2, 3 },
  xrange = bulk(1),
  yrange = bulk(2),
  zrange = bulk(3),
})
st.plot.scatter(points, figure "plane", {
  labels = data.labels,
  dims = dims,
  xrange = bulk(dims[1]),
  yrange = bulk(dims[2]),
  xlabel = meanings[1],
  ylabel = meanings[2],
})
st.plot.bars(retrieval, figure "precision", {
  ylabel = "precision@6",
  yrange = { 0, 1 },
  reference = 1 / #retrieval.classes,
})

-- A row for each direction: images from its low end to its high end.
local STEPS = 8
local images, rows = {}, {}
for k, dim in ipairs(dims) do
  local _, order = points:select(2, dim):sort()
  for step = 1, STEPS do
    local index = order[math.ceil((step - 0.5) / STEPS * data.size)]
    table.insert(images, st.image.resize(data:get(index), 128, 128))
    table.insert(rows, meanings[k])
  end
end
st.show(st.dataset.tensors(st.stack(images), nil, rows), figure "coordinates", { columns = STEPS })
print(("\nThe figures are %s"):format(figure "*"))
