---Renders the scenes of `st.stimuli.solids` with POV-Ray, the stereo paper's renderer:
---
---    build/striate scripts/povray.lua FOLDER
---
---Each set becomes FOLDER/<set>/<class>/<n>.pov, with <n>_left.png and <n>_right.png beside it.
local argparse = require "argparse"
local lfs = require "lfs"
local st = require "striate"

local SET_NAMES = { "shape", "distance", "shape-dictionary", "distance-dictionary" }

local parser = argparse("povray.lua", "Renders the stereo experiment's pairs with POV-Ray.")
parser:argument("folder", "where the scenes and images go")
parser:option("--count", "pairs a class in each task", "150", tonumber)
parser:option("--dictionary-count", "pairs a class in each dictionary set", "32", tonumber)
parser:option("--seed", "of the tasks' scenes; the dictionary sets take the next", "1", tonumber)
parser:option("--set", "make only this set"):choices(SET_NAMES)
parser:option("--jobs", "POV-Ray processes at once; each mostly waits", "16", tonumber)
parser:flag("--no-render", "write the scenes only")
local options = parser:parse(arg)

-- Eye is -1 for the left and 1 for the right. The cameras are parallel, and their slanted
-- `direction` shifts the images so that disparity is zero at the fixation distance.
local SCENE = [[
#version 3.7;
#ifndef (Eye) #declare Eye = -1; #end
global_settings { assumed_gamma 1 }
background { rgb $background }
camera {
  location <Eye * $eye_offset, 0, 0>
  direction <-Eye * $eye_offset / $fixation, 0, 1>
  right x * $side / $focal_length
  up y * $side / $focal_length
}
light_source { 1000 * <$light> rgb 1 parallel point_at 0 }
$body
  pigment { rgb 1 }
  finish { ambient $ambient diffuse $diffuse }
  scale $half_size
  matrix <$axes, $centre>
}
]]

local BODIES = { cube = "box { -1, 1", cylinder = "cylinder { -y, y, 1" }

---@param value string|number|table
---@return string
local function as_text(value)
  if type(value) ~= "table" then
    return tostring(value)
  end
  local items = {}
  for i, item in ipairs(value) do
    items[i] = as_text(item)
  end
  return table.concat(items, ", ")
end

---@param path string
---@param solid striate.Solid
---@param stage table<string, any>
local function write_scene(path, solid, stage)
  local folder = ""
  for part in path:gmatch "[^/]*/" do
    folder = folder .. part
    lfs.mkdir(folder)
  end
  local text = SCENE:gsub("%$([%a_]+)", function(name)
    return name == "body" and BODIES[solid.shape] or as_text(solid[name] or stage[name])
  end)
  local file = assert(io.open(path, "w"))
  assert(file:write(text))
  assert(file:close())
end

---POV-Ray runs inside `folder`, as by default it may write nowhere else.
---@param folder string
---@param solids striate.Solid[]
---@param side integer
local function render(folder, solids, side)
  local povray = ("povray -D -V -GA +WT1 +W%d +H%d +A0.02 +AM2 +R3 -J +FN File_Gamma=1"):format(
    side,
    side
  )
  local start = assert(lfs.currentdir())
  assert(lfs.chdir(folder))
  local jobs = assert(io.open("jobs.txt", "w"))
  for _, solid in ipairs(solids) do
    jobs:write(("+I%s.pov +O%s_left.png Declare=Eye=-1\n"):format(solid.name, solid.name))
    jobs:write(("+I%s.pov +O%s_right.png Declare=Eye=1\n"):format(solid.name, solid.name))
  end
  assert(jobs:close())
  local status =
    os.execute(("xargs -L 1 -P %d %s <jobs.txt >povray.log 2>&1"):format(options.jobs, povray))
  if status ~= 0 and status ~= true then
    error(("POV-Ray failed or is not installed; see %s/povray.log"):format(folder), 0)
  end
  os.remove "jobs.txt"
  os.remove "povray.log"
  assert(lfs.chdir(start))
end

for _, name in ipairs(options.set and { options.set } or SET_NAMES) do
  local is_dictionary = name:find "dictionary" ~= nil
  local solids, stage = st.stimuli.solid_scenes {
    task = name:match "^%a+",
    count = is_dictionary and options.dictionary_count or options.count,
    seed = options.seed + (is_dictionary and 1 or 0),
  }
  local folder = options.folder .. "/" .. name
  for _, solid in ipairs(solids) do
    write_scene(("%s/%s.pov"):format(folder, solid.name), solid, stage)
  end
  if not options.no_render then
    render(folder, solids, stage.side)
  end
  print(("%s: %d pairs"):format(folder, #solids))
end
