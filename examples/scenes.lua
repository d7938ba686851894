-- The perceptual manifold model: learn filters from scenes, embed the scenes, retrieve similar ones.
local argparse = require "argparse"
local lfs = require "lfs"
local st = require "striate"

local parser = argparse("scenes.lua", "Embeds a folder of scenes, and scores their retrieval.")
parser:argument("folder", "holds <class>/<image>; made-up scenes if left out"):args "?"
parser:option("-o --output", "the folder for the two pictures", ".")
parser:flag("--improved", "use presets.manifold_plus, not the paper's model")
parser:flag("--quick", "a small model, to try things out")
local options = parser:parse()
if lfs.attributes(options.output, "mode") ~= "directory" then
  parser:error(("there is no folder '%s' for the pictures"):format(options.output))
end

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
---@return integer coordinate
---@return number area
local function best_coordinate(chosen)
  local inside, outside = {}, {}
  for i, label in ipairs(data.labels) do
    table.insert(chosen[label] and inside or outside, i)
  end
  local best, best_area = 1, 0
  for coordinate = 1, points:size(2) do
    local values = points:select(2, coordinate)
    local area = values:index(1, inside):reshape(-1, 1):gt(values:index(1, outside)):mean()
    area = math.max(area, 1 - area)
    if area > best_area then
      best, best_area = coordinate, area
    end
  end
  return best, best_area
end

local KNOWN_CLASSES = "Bedroom Coast Forest Highway InsideCity Kitchen LivingRoom Mountain Office "
  .. "OpenCountry Street Suburb TallBuilding"
if table.concat(retrieval.classes, " ") == KNOWN_CLASSES then
  local natural = { Coast = true, Forest = true, Mountain = true, OpenCountry = true }
  local open = { Coast = true, Highway = true, OpenCountry = true }
  print(("\nNatural or built: coordinate %d, AUC %.3f"):format(best_coordinate(natural)))
  print(("Open or closed:   coordinate %d, AUC %.3f"):format(best_coordinate(open)))
end

-- The basis shows what each filter responds to; the weights are its sharpened counterpart.
local filters = st.image.tile(model:layer("ICA").basis, { stretch = true, zoom = 2 })
st.image.write(options.output .. "/scenes-filters.png", filters)

-- A row for each class: its first image as the query, and then that image's six nearest.
local pictures, shown = {}, {}
for query, label in ipairs(data.labels) do
  if not shown[label] then
    shown[label] = true
    for _, i in ipairs { query, unpack(retrieval.neighbors[query]) } do
      pictures[#pictures + 1] = st.image.resize(data:get(i), 128, 128)
    end
  end
end
st.image.write(options.output .. "/scenes-nearest.png", st.image.tile(pictures, { columns = 7 }))
print(("\nWrote scenes-filters.png and scenes-nearest.png in %s"):format(options.output))
