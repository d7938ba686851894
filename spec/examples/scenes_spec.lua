local st = require "striate"
local support = require "spec.support"

local function run_example(...)
  local folder = support.temporary_folder()
  return support.run { "examples/scenes.lua", "--quick", "--output", folder, ... }, folder
end

describe("examples/scenes.lua", function()
  for name, arguments in pairs { paper = {}, improved = { "--improved" } } do
    it(("retrieves made-up scenes with the %s model, and draws them"):format(name), function()
      local result, folder = run_example(unpack(arguments))
      assert.same({ 0, "" }, { result.status, result.errors })
      local precision = tonumber(result.output:match "Precision@6 over 80 images: (%S+)")
      assert.is_true(precision > 0.5) -- chance is a quarter
      assert.is_nil(result.output:find "AUC")
      assert.is_true(st.image.read(folder .. "/scenes-filters.png"):std() > 0.1)
      local nearest = st.image.read(folder .. "/scenes-nearest.png")
      assert.is_true(nearest:size(1) > 4 * 128 and nearest:size(2) > 7 * 128)
      for kind in ("classes population manifold plane precision coordinates"):gmatch "%S+" do
        assert.is_true(st.image.read(("%s/scenes-%s.png"):format(folder, kind)):std() > 0.02)
      end
    end)
  end

  it("finds the coordinate that tells natural scenes from built ones", function()
    local root, leaves = support.temporary_folder(), st.stimuli.leaves { count = 10 } -- 40 scenes
    local natural = { Coast = true, Forest = true, Mountain = true, OpenCountry = true }
    local classes = "Bedroom Coast Forest Highway InsideCity Kitchen LivingRoom Mountain Office "
      .. "OpenCountry Street Suburb TallBuilding"
    local written = 0
    for class in classes:gmatch "%S+" do
      assert(require("lfs").mkdir(root .. "/" .. class))
      for i = 1, 3 do
        local scene = leaves:get(written + 1)
        if natural[class] then -- drawn out into upright streaks
          scene = st.image.resize(scene:narrow(1, 1, 32), 128, 128)
        end
        st.image.write(("%s/%s/%d.png"):format(root, class, i), scene)
        written = written + 1
      end
    end
    local result = run_example(root)
    support.assert_mentions(result.output, "39 images", "TallBuilding", "Open or closed")
    assert.is_true(tonumber(result.output:match "Natural or built: [^\n]* AUC (%S+)") > 0.9)
  end)

  it("refuses a folder with no classes", function()
    local root = support.temporary_folder()
    st.image.write(root .. "/only.png", st.rand({ 8, 8 }, 1))
    local result = run_example(root)
    assert.equal(1, result.status)
    support.assert_mentions(result.errors, "a folder of images for each class")
  end)
end)
