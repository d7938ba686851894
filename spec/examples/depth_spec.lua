local st = require "striate"
local support = require "spec.support"

describe("examples/depth.lua #slow", function()
  it("finds relief that follows the truth, and draws it", function()
    local path = support.temporary_folder() .. "/depth.png"
    local result = support.run { "examples/depth.lua", "--quick", "--output", path }
    assert.same({ 0, "" }, { result.status, result.errors })
    assert.is_true(tonumber(result.output:match '"best" +mean r = (%S+)') > 0.25, result.output)
    assert.is_true(st.image.read(path):size(2) >= 4 * 256)
  end)
end)
