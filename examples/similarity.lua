-- Which stage of a model tells items apart as your observers, or their neurons, do?
local argparse = require "argparse"
local st = require "striate"

local parser = argparse("similarity.lua", "Compares each stage with a dissimilarity matrix.")
parser:argument("folder", "the images; rendered solids if left out"):args "?"
parser:argument("matrix", "N x N dissimilarities, in the natural order of the files"):args "?"
parser:flag("--pairs", "the folder holds stereo pairs")
parser:option("--model", "a fitted .striate file (default: the stereo model, fitted on the images)")
parser:option("-o --output", "also draw the correlations, as .png, .svg or .pdf")
local options = parser:parse()
if options.folder and not options.matrix then
  parser:error "give the matrix as well as the folder"
elseif options.output then
  st.plot.check(options.output)
end

local data, judged
if options.folder then
  data = st.dataset[options.pairs and "stereo" or "folder"](options.folder)
  judged = st.load(options.matrix)
else
  print "No matrix was given, so two solids count as unlike if their distances differ."
  local recipe, distances = { task = "distance", count = 20 }, {}
  for i, solid in ipairs((st.stimuli.solid_scenes(recipe))) do
    distances[i] = { solid.centre[3] }
  end
  data = st.stimuli.solids(recipe):cache()
  judged = st.eval.rdm(st.tensor(distances), { metric = "euclidean" })
end

local model = options.model and st.load(options.model)
if not model then
  local range = data.eyes == 2 and { st.eval.disparity_range(data) } or nil
  model = st.presets.stereo({ range = range }):fit(data)
end

print(("%-12s %9s %8s"):format("stage", "Spearman", "p"))
local results, stages = {}, {}
for i, layer in ipairs(model.layers) do
  local dissimilarities = st.eval.rdm(model:encode(data, { stage = layer.name }))
  local result = st.eval.compare(dissimilarities, judged:to(model.device))
  print(("%-12s %9.3f %8.3f"):format(layer.name, result.r, result.p))
  results[i], stages[i] = result, layer.name
end
if options.output then
  local chart = { labels = stages, significance = results, ylabel = "Spearman's r" }
  st.plot.bars(results, options.output, chart)
end
