local st = require "striate"
local support = require "spec.support"

local assert_identical, assert_refused = support.assert_identical, support.assert_refused

describe("a dataset", function()
  local left, right = st.rand({ 7, 3, 4 }, 1), st.rand({ 7, 3, 4 }, 2)
  local labels = { "a", 2, "a", 2, "a", 2, "a" }
  local data = st.dataset.tensors(left, right, labels)

  for _, device in ipairs(st.devices()) do
    it("gives the images of tensors, and of its cache, on " .. device, function()
      local moved = st.dataset.tensors(left:to(device), right:to(device))
      for _, source in ipairs { moved, data:cache(device) } do
        assert_identical({ source:get(6) }, { left[6], right[6] })
        assert.equal(device, source:get(1):device())
      end
    end)
  end

  it("keeps features, and its labels as given", function()
    assert.same({ 2, 3, 4 }, st.dataset.tensors(st.zeros(1, 2, 3, 4)):get(1):shape())
    assert.same(labels, data.labels)
    assert.equal("dataset of 7 pairs in 2 classes", tostring(data))
  end)

  it("is not changed through an image that it gave", function()
    data:get(1):fill(9)
    assert.is_true(data:get(1):max() < 1)
  end)

  it("selects items with their names and labels, and outlives its source", function()
    local chosen =
      st.dataset.tensors(left:clone(), right:clone(), labels):select { 5, 2, 7 }:select { 2, 2, 1 }
    collectgarbage()
    assert.same({ "2", "2", "5" }, chosen.names)
    assert.same({ 2, 2, "a" }, chosen.labels)
    assert_identical({ chosen:get(3) }, { left[5], right[5] })
    assert_identical({ chosen:mono():get(3) }, { left[5] })
  end)

  it("splits each class at random, by its seed", function()
    local seen = {}
    for seed = 1, 60 do
      local train, rest = data:split { train = 1, seed = seed }
      assert.same({ 2, 5 }, { train.size, rest.size })
      assert.not_equal(train.labels[1], train.labels[2])
      local all = { train.names[1], train.names[2], unpack(rest.names) }
      table.sort(all)
      assert.same(data.names, all)
      seen[tonumber(train.names[1])], seen[tonumber(train.names[2])] = true, true
    end
    assert.same({ true, true, true, true, true, true, true }, seen)
    assert.same(data:split({ train = 2 }).names, data:split({ train = 2 }).names)
    assert.equal(3, st.dataset.tensors(left):split({ train = 3 }).size)
  end)

  it("caches more than one pack of images", function()
    local large = st.arange(5):reshape(5, 1, 1) + st.zeros(2100, 2100)
    local cached = st.dataset.tensors(large):cache()
    for i = 1, 5 do
      assert.equal(i, cached:get(i):get(2100, 2100))
    end
  end)

  it("refuses what it cannot do", function()
    for words, call in pairs {
      ["no item 8; use 1 to 7"] = { data.get, data, 8 },
      ["no item 0"] = { data.select, data, { 1, 0 } },
      ["at least one image"] = { data.select, data, {} },
      ["class 2, which has 3; use train <= 2"] = { data.split, data, { train = 3 } },
      ["needs train"] = { data.split, data, {} },
      ["no true disparity"] = { data.truth, data, 1 },
      ["with a colon"] = { data.get, 1 },
      ["but 2 labels"] = { st.dataset.tensors, left, right, { 1, 2 } },
      ["labels come third"] = { st.dataset.tensors, left, labels },
      ["right ones are 7 x 3 x 5"] = { st.dataset.tensors, left, st.zeros(7, 3, 5) },
      ["not 3 x 4"] = { st.dataset.tensors, left[1] },
    } do
      assert_refused(function()
        call[1](unpack(call, 2))
      end, words)
    end
  end)
end)
