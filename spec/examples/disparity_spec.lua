local st = require "striate"
local support = require "spec.support"

describe("examples/disparity.lua", function()
  it("finds the range and the disparity of a user's pair, and draws them", function()
    local folder = support.temporary_folder()
    local scene = st.stimuli.leaves({ count = 1 }):get(1)
    local shift, width = 7, 100
    st.image.write(folder .. "/a.png", scene:narrow(2, 1, width))
    st.image.write(folder .. "/b.png", scene:narrow(2, 1 + shift, width))
    st.image.write(folder .. "/truth.png", st.full({ 128, width }, shift / 255))
    local script = support.root .. "/examples/disparity.lua"
    local result = support.run { script, "a.png", "b.png", "--truth", "truth.png", folder = folder }
    assert.same({ 0, "" }, { result.status, result.errors })
    assert.is_true(tonumber(result.output:match "of the truth: (%S+)") > 0.85, result.output)
    assert.is_true(st.image.read(folder .. "/disparity.png"):size(2) >= 3 * 90)
  end)

  it("asks for the second image", function()
    local result = support.run { "examples/disparity.lua", "only.png" }
    assert.equal(1, result.status)
    support.assert_mentions(result.errors, "both the left and the right")
  end)
end)
