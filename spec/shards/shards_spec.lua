local lfs = require "lfs"
local st = require "striate"
local support = require "spec.support"

local assert_identical, assert_refused = support.assert_identical, support.assert_refused

local function filters(seed)
  return st.model { st.ICA { weights = st.randn({ 2, 1, 3, 3 }, seed) } }
end

describe("shards", function()
  local folder, out, model

  local function draw(i, seed)
    local path = ("%s/images/%s/%d.png"):format(folder, i <= 3 and "a" or "b", i)
    st.image.write(support.write_file(path, ""), st.rand({ 4, 4 }, seed or i))
    return path
  end

  local function images(options)
    return st.dataset.folder(folder .. "/images", options)
  end

  local function assert_kept_out(other, data, ...)
    assert_refused(function()
      other:encode_shards(data, out)
    end, "cannot go on with", ...)
  end

  before_each(function()
    folder, model = support.temporary_folder(), filters(1)
    out = folder .. "/out.shards"
    for i = 1, 7 do
      draw(i)
    end
  end)

  it("hold the rows that encode gives, with names and labels", function()
    local data = images()
    local written, kept = model:encode_shards(data, out, { size = 3 })
    local expected, shards = model:encode(data), st.shards(out)
    assert.same({ 0, written }, { kept, shards })
    assert.same(
      { 7, 8, data.names, data.labels },
      { shards.size, shards.columns, shards.names, shards.labels }
    )
    assert.equal(out .. ": 7 x 8 features in 3 shards", tostring(shards))
    assert_identical(shards:rows(), expected)
    assert_identical(shards:rows(3, 5), expected:narrow(1, 3, 5))
    assert_identical(shards:rows(5, 1), expected:narrow(1, 5, 1))
    local firsts = {}
    for first, rows in shards:each() do
      firsts[#firsts + 1] = first
      assert_identical(rows, expected:narrow(1, first, rows:size(1)))
    end
    assert.same({ 1, 4, 7 }, firsts)
    assert_refused(function()
      shards:rows(7, 2)
    end, "must be 1 to 1, not 2")
    assert_refused(function()
      shards:rows(8)
    end, "no row 8")
  end)

  it("stop at a stage", function()
    local longer = st.model { model:layer "ICA", st.Normalize {} }
    assert_identical(
      longer:encode_shards(images(), out, { stage = "ICA" }):rows(),
      model:encode(images())
    )
    assert_kept_out(longer, images(), "another model or stage")
  end)

  it("go on after a bad file is mended, and clear what a killed run left", function()
    local path = support.write_file(draw(5), "no image")
    assert_refused(function()
      model:encode_shards(images(), out, { size = 2 })
    end, path)
    assert_refused(function()
      st.shards(out)
    end, "only 2 of its 4 shards")
    draw(5)
    local leftover = support.write_file(out .. "/.striate-000003.npy.part", "half")
    local shards, kept = model:encode_shards(images(), out)
    assert.equal(2, kept)
    assert.is_nil((lfs.attributes(leftover)))
    assert_identical(shards:rows(), model:encode(images()))
  end)

  it("go on with a model that was saved, and with images that were moved", function()
    local scenes = st.stimuli.leaves { count = 1, size = 16 }
    local fitted = st.model({ st.S2 { templates = 2, size = 2 }, st.Branch { st.C2 {}, {} } })
      :fit(scenes)
    fitted:encode_shards(images(), out, { size = 4 })
    st.save(folder .. "/model.striate", fitted)
    assert(os.rename(folder .. "/images", folder .. "/moved"))
    local moved = st.dataset.folder(folder .. "/moved")
    assert.equal(2, select(2, st.load(folder .. "/model.striate"):encode_shards(moved, out)))
  end)

  it("refuse another model, list or size, and stay as they were", function()
    local before = model:encode_shards(images(), out, { size = 3 }):rows()
    assert_kept_out(filters(2), images(), "another model")
    local unrectified = st.ICA { weights = model:layer("ICA").weights, rectify = false }
    assert_kept_out(st.model { unrectified }, images(), "another model")
    assert_kept_out(model, images():select { 1, 2 }, "begun with 7 images, and there are now 2")
    assert_kept_out(model, images():select { 1, 3, 2, 4, 5, 6, 7 }, "image 2 was 'a/2.png'")
    assert_kept_out(model, images { background = 0 }, "read in another way")
    local relabelled = images()
    relabelled.labels[4] = "a"
    assert_kept_out(model, relabelled, "the label of 'b/4.png'")
    assert_refused(function()
      model:encode_shards(images(), out, { size = 2 })
    end, "have 3 rows, not 2")
    assert_identical(st.shards(out):rows(), before)
  end)

  it("refuse a changed image, until its shard is removed", function()
    model:encode_shards(images(), out, { size = 3 })
    draw(5, 99)
    assert_kept_out(model, images(), "from 'b/4.png' to 'b/6.png' have changed", "000002.npy")
    os.remove(out .. "/000002.npy")
    assert_identical(model:encode_shards(images(), out):rows(), model:encode(images()))
  end)

  it("refuse pairs in one file whose eyes are now exchanged", function()
    local function halves(order)
      return st.dataset.stereo(folder .. "/images", { side_by_side = order })
    end
    local flat = st.model { st.Flatten {} }
    flat:encode_shards(halves(true), out)
    assert_kept_out(flat, halves "crossed", "read in another way")
  end)

  it("refuse changed pixels that come from no file", function()
    local pixels = st.rand({ 2, 3, 4, 4 }, 1)
    model:encode_shards(st.dataset.tensors(pixels[1], pixels[2]), out)
    pixels:set(2, 3, 4, 4, 0)
    assert_kept_out(model, st.dataset.tensors(pixels[1], pixels[2]), "have changed")
  end)

  it("refuse a Lambda that now gives something else", function()
    local gain = 2
    local scaled = st.model {
      st.Lambda(function(activity)
        return gain * activity
      end),
    }
    scaled:encode_shards(images(), out)
    scaled:encode_shards(images(), out)
    gain = 2.01
    assert_kept_out(scaled, images(), "layers in Lua")
  end)

  it("go only into a folder of their own", function()
    for path, cause in pairs {
      [folder .. "/images"] = "but no manifest.json",
      [draw(1)] = "is a file",
      [folder .. "/no/such"] = "does not exist",
    } do
      assert_refused(function()
        model:encode_shards(images(), path)
      end, cause)
    end
  end)

  it("keep a second run out #slow", function()
    local rival = "st.model({ st.Flatten {} }):encode_shards(st.ones(1, 1, 1), 'out.shards')"
    local result
    local intrude = st.Lambda(function(activity)
      result = result or support.run { "-e", rival, folder = folder }
      return activity
    end)
    st.model({ intrude }):encode_shards(images(), out)
    support.assert_mentions(result.errors, "another run is writing to 'out.shards'")
  end)

  it("name what is wrong with a damaged folder", function()
    model:encode_shards(images(), out, { size = 3 })
    st.save(out .. "/000002.npy", st.ones(2, 8))
    assert_refused(function()
      st.shards(out):rows()
    end, "000002.npy' is 2 x 8, but its manifest says 3 x 8")
    local text = support.read_file(out .. "/manifest.json")
    for damaged, cause in pairs {
      [text:sub(1, 50)] = "not valid JSON",
      ["[1]"] = "does not describe",
      [text:gsub('"version": 1', '"version": 2')] = "use a newer release",
      [text:gsub('"shard_size": 3', '"shard_size": 0')] = "no valid shard_size",
      [text:gsub('"rows": 7', '"rows": 1e9')] = "a name for each row",
      [text:gsub('%["a", ', "[")] = "a label for each row",
    } do
      support.write_file(out .. "/manifest.json", damaged)
      assert_refused(function()
        st.shards(out)
      end, cause)
    end
  end)

  it("are written by striate encode, which tells what it kept", function()
    st.save(folder .. "/model.striate", model)
    local function encode(...)
      local command = { folder = folder, "encode", "--model", "model.striate", "images", ... }
      return support.run(command).errors
    end
    local report = "wrote out.shards: 7 x 8 features in 4 shards"
    assert.equal(report .. "\n", encode("-o", "out.shards", "--shard-size", "2"))
    os.remove(out .. "/000003.npy")
    assert.equal(
      report .. ", of which an earlier run had finished 3\n",
      encode("-o", "out.shards/")
    )
    assert_identical(st.shards(out):rows(), model:encode(images()))
    support.assert_mentions(encode("-o", "out.npz", "--shard-size", "2"), "ends in .shards")
  end)

  it("of version 1 are still read, and gone on with", function()
    local stored = support.root .. "/spec/fixtures/shards/1"
    local expected = st.tensor { { 1, 1, 0, 0 }, { 0, 1, 0, 0 }, { 1, 1, 0, 1 } }
    assert_identical(st.shards(stored .. "/rows.shards"):rows(), expected)
    for _, name in ipairs { "manifest.json", "000001.npy", "000001.digest" } do
      support.write_file(out .. "/" .. name, support.read_file(stored .. "/rows.shards/" .. name))
    end
    local flat = st.model { st.Flatten {} }
    local shards, kept = flat:encode_shards(st.dataset.folder(stored .. "/images"), out)
    assert.equal(1, kept)
    assert_identical(shards:rows(), expected)
  end)
end)
