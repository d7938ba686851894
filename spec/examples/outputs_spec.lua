local support = require "spec.support"

describe("an example", function()
  local missing = support.temporary_folder() .. "/missing"

  for name, output in pairs {
    stereo = missing,
    scenes = missing,
    depth = missing .. "/a.png",
    disparity = missing .. "/a.png",
    normalization = missing .. "/a.striate",
    similarity = missing .. "/a.png",
    sweep = missing .. "/a.png",
  } do
    it(("finds a missing folder before the work of %s.lua"):format(name), function()
      local result = support.run { ("examples/%s.lua"):format(name), "-o", output }
      assert.same({ 1, "" }, { result.status, result.output })
      support.assert_mentions(result.errors, missing, "does not exist")
    end)
  end

  for _, name in ipairs { "stereo", "scenes" } do
    it(("misses gnuplot before the work of %s.lua"):format(name), function()
      local folder = support.temporary_folder()
      local script = ("examples/%s.lua"):format(name)
      local result = support.run { script, "-o", folder, environment = { PATH = folder } }
      assert.same({ 1, "" }, { result.status, result.output })
      support.assert_mentions(result.errors, "apt install gnuplot")
    end)
  end
end)
