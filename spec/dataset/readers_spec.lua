local lfs = require "lfs"
local png = require "spec.image.png_builder"
local samples = require "spec.dataset.samples"
local st = require "striate"
local support = require "spec.support"

local assert_close, assert_refused = support.assert_close, support.assert_refused
local contents, folder_of = samples.contents, samples.folder_of

describe("dataset.folder", function()
  it("reads classes, at any depth, in natural order", function()
    local root =
      folder_of { "c10/a.png", "c2/img10.png", "c2/IMG9.PNG", "c2/img02.png", "c2/z/é 1.png" }
    local data = st.dataset.folder(root .. "/")
    assert.same({ 4, 3, 2, 5, 1 }, contents(data:cache()))
    assert.same({ "c2", "c2", "c2", "c2", "c10" }, data.labels)
    assert.equal("c2/z/é 1.png", data.names[4])
  end)

  it("goes by content, and passes over hidden files, notes and loops", function()
    local root = folder_of { "a.png", "b", "._a.png", ".hidden/c.png" }
    support.write_file(root .. "/notes.txt", "notes")
    assert(lfs.link(root, root .. "/loop", true))
    local data = st.dataset.folder(root, { color = true })
    assert.same({ "a.png", "b" }, data.names)
    assert.is_nil(data.labels)
    assert.same({ 3, 1, 1 }, data:get(1):shape())
  end)

  it("names a damaged image when it is read", function()
    local root = folder_of { "a.png" }
    support.write_file(root .. "/b.png", "")
    assert_refused(function()
      st.dataset.folder(root):cache()
    end, root .. "/b.png")
  end)

  it("refuses a folder that is missing, empty or half labelled", function()
    for words, root in pairs {
      ["No such file"] = folder_of {} .. "/absent",
      ["no images"] = folder_of {},
      ["b.png' lies beside the class folder 'c'"] = folder_of { "c/a.png", "b.png" },
    } do
      assert_refused(function()
        st.dataset.folder(root)
      end, root, words)
    end
  end)
end)

describe("dataset.stereo", function()
  for _, case in ipairs {
    { "x_left.png", "x_right.png" },
    { "x_L.PNG", "x_r.png" },
    { "left01.png", "right01.png" },
    { "Left/x.png", "RIGHT/x.png" },
    { "left/x_l.png", "right/x_r.png" },
    { "c/left.png", "c/right.png", label = "c" },
    { "c/left/x.png", "c/right/x.png", label = "c" },
    { "left/c/x.png", "right/c/x.png", label = "c" },
    { "left/x_left.png", "left/x_right.png", label = "left" },
  } do
    it("pairs " .. case[1] .. " with " .. case[2], function()
      local data = st.dataset.stereo(folder_of(case))
      assert.same({ 1, 2 }, contents(data))
      assert.same({ case[1] }, data.names)
      assert.same(case.label and { case.label }, data.labels)
    end)
  end

  it("warns of images that name no eye", function()
    local root = folder_of { "10_L.png", "10_R.png", "9_L.png", "9_R.png", "cleft.png" }
    local warning = support.warnings(function()
      assert.same({ 3, 4, 1, 2 }, contents(st.dataset.stereo(root)))
    end)
    support.assert_mentions(warning, "cleft.png")
  end)

  it("refuses a missing or doubtful partner", function()
    for words, names in pairs {
      ["b_left.png' has no partner: its right"] = { "a_left.png", "a_right.png", "b_left.png" },
      ["right/b.png' has no partner: its left"] = { "left/a.png", "right/a.png", "right/b.png" },
      ["both the left image"] = { "a_L.png", "a_left.png", "a_right.png" },
      ["no pairs"] = { "a.png" },
    } do
      assert_refused(function()
        st.dataset.stereo(folder_of(names))
      end, words)
    end
  end)
end)

describe("dataset.files", function()
  local root = folder_of { "a.png", "b.png" }
  local a, b = root .. "/a.png", root .. "/b.png"

  it("reads paths or pairs in the order given", function()
    local data = st.dataset.files({ b, a }, { 7, 8 })
    assert.same({ { 2, 1 }, { b, a }, { 7, 8 } }, { contents(data), data.names, data.labels })
    assert.same({ 2, 1, 1, 1 }, contents(st.dataset.files { { b, a }, { a, a } }))
  end)

  it("takes a background", function()
    local clear = support.write_file(
      root .. "/c.png",
      png { kind = "grey_alpha", columns = 1, bytes = { 0, 0 } }
    )
    assert_close(st.dataset.files({ clear }, nil, { background = 0.25 }):get(1), { { 0.25 } })
  end)

  it("refuses a mix of pairs and single images", function()
    assert_refused(function()
      st.dataset.files { { a, b }, a }
    end, "item 2 must be {left, right}")
  end)
end)
