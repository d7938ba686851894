local lfs = require "lfs"
local st = require "striate"
local support = require "spec.support"

---One eye's and stereo's accuracy in a stage's row of the first table after `title`.
local function row(output, title, stage)
  local line =
    output:sub((assert(output:find(title, 1, true)))):match("\n" .. stage .. " +([^\n]*)")
  local one_eye, stereo = line:gsub("%+%- %S+", ""):match "(%S+) +(%S+)"
  return tonumber(one_eye), tonumber(stereo)
end

local function write_pairs(data)
  local root = support.temporary_folder()
  for i, label in ipairs(data.labels) do
    local left, right = data:get(i)
    lfs.mkdir(root .. "/" .. label)
    st.image.write(("%s/%s/%d_left.png"):format(root, label, i), left)
    st.image.write(("%s/%s/%d_right.png"):format(root, label, i), right)
  end
  return root
end

describe("examples/stereo.lua #slow", function()
  local folder = support.temporary_folder()

  local function run(...)
    local script = support.root .. "/examples/stereo.lua"
    return support.run { folder = folder, script, "--quick", "--dictionaries", "1", ... }
  end

  it("shows that it takes two eyes to tell near from far", function()
    local result = run("--count", "16", "--stages", "C1,C2")
    assert.same({ 0, "" }, { result.status, result.errors })
    support.assert_mentions(result.output, "Cube or cylinder (32 pairs)", "C2, literal")
    for _, stage in ipairs { "C1", "C2" } do
      local one_eye, stereo = row(result.output, "Near or far (", stage)
      assert.is_true(one_eye < 65 and stereo > 85, result.output)
    end
    for kind in ("stages disparity dictionary shape-pairs size-cue-accuracy"):gmatch "%S+" do
      assert.is_true(st.image.read(("%s/results/stereo-%s.png"):format(folder, kind)):std() > 0.05)
    end
  end)

  it("runs on a folder of pairs, from which it sets a dictionary aside", function()
    local root = write_pairs(st.stimuli.solids { task = "distance", count = 12 })
    local result = run(root, "--stages", "C1", "--no-figures")
    assert.is_nil(lfs.attributes(folder .. "/results/stereo-own-pairs.png"))
    assert.same({ 0, "" }, { result.status, result.errors })
    local _, stereo = row(result.output, root .. " (20 pairs)", "C1")
    assert.is_true(stereo > 85, result.output)
  end)
end)
