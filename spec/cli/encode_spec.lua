local lfs = require "lfs"
local st = require "striate"
local support = require "spec.support"

local assert_identical = support.assert_identical

local folder = support.temporary_folder()

local function encode(...)
  local result = support.run { folder = folder, "encode", ... }
  assert.are.same({ 0, "" }, { result.status, result.output }, result.errors)
  return result.errors
end

local function assert_fails(words, ...)
  local result = support.run { folder = folder, "encode", unpack(words) }
  assert.are.equal(1, result.status)
  assert.matches("^striate: [^\n]+\n$", result.errors)
  support.assert_mentions(result.errors, ...)
end

local function load(name)
  return st.load(folder .. "/" .. name)
end

describe("striate encode", function()
  local data, model

  setup(function()
    local solids = st.stimuli.solids { task = "shape", count = 2, seed = 1 }
    for i = 1, solids.size do
      for eye, suffix in ipairs { "left", "right" } do
        local path = ("%s/pairs/%s/%d_%s.png"):format(folder, solids.labels[i], i, suffix)
        st.image.write(support.write_file(path, ""), (select(eye, solids:get(i))))
      end
    end
    data = st.dataset.stereo(folder .. "/pairs")
    model = st.presets.stereo({ templates = 3 }):fit(data)
    st.save(folder .. "/stereo.striate", model)
    st.save(folder .. "/mono.striate", st.presets.stereo({ templates = 3 }):fit(data:mono()))
    local list = "left,right\n" .. data.names[3] .. "," .. data.names[3]:gsub("left", "right")
    support.write_file(folder .. "/pairs/list.csv", list)
  end)

  it("writes features, names and labels, or the rows alone", function()
    local features = model:encode(data)
    for _, name in ipairs { "out.npz", "out.mat" } do
      encode("--model", "stereo.striate", "pairs", "-o", name)
      assert_identical(load(name).features, features)
      assert.are.same({ data.names, data.labels }, { load(name).names, load(name).labels })
    end
    for _, name in ipairs { "out.csv", "out.npy" } do
      encode("--threads", "1", "--device", "cpu", "--model", "stereo.striate", "pairs", "-o", name)
      assert_identical(load(name), features)
    end
    assert.is_nil(support.read_file(folder .. "/out.csv"):find '"')
    encode("--model", "stereo.striate", "pairs", "-o", "out.csv", "--with-names")
    assert.are.same(data.names, st.load(folder .. "/out.csv", { as = "columns" }).names)
  end)

  it("takes a list and a stage", function()
    encode("--model", "stereo.striate", "pairs/list.csv", "--stage", "C1", "-o", "out.npz")
    assert_identical(load("out.npz").features, model:encode(data:select { 3 }, { stage = "C1" }))
    assert.is_nil(load("out.npz").labels)
  end)

  it("reads single images for a model that was fitted on them", function()
    encode("--model", "mono.striate", "pairs", "-o", "out.npy")
    assert.are.equal(2 * data.size, load("out.npy"):size(1))
    support.assert_mentions(
      encode("--model", "mono.striate", "pairs/list.csv", "-o", "out.npy"),
      "left"
    )
  end)

  it("fits a preset, and keeps it for later", function()
    encode(
      "--preset=stereo",
      "--set=templates=3",
      "--set=range=-6,6",
      "--seed=2",
      "--save-model=new.striate",
      "pairs",
      "-o",
      "out.npy"
    )
    local expected =
      st.presets.stereo({ templates = 3, range = { -6, 6 } }):fit_encode(data, { seed = 2 })
    assert_identical(load "out.npy", expected)
    assert_identical(load("new.striate"):encode(data), expected)
  end)

  it("cuts pairs that are side by side, and may skip what it cannot read", function()
    local left, right = data:get(1)
    local joined = st.cat({ right, st.ones(256, 3), left }, 2)
    st.image.write(support.write_file(folder .. "/joined/b/2.png", ""), joined)
    support.write_file(folder .. "/joined/a/1.png", "no image")
    local said = encode(
      "--model=stereo.striate",
      "--crossed",
      "--gap=3",
      "--on-error=skip",
      "joined",
      "-o",
      "out.npz"
    )
    support.assert_mentions(said, "skipped: cannot read 'joined/a/1.png'")
    local saved = load "out.npz"
    assert_identical(saved.features, model:encode(data:select { 1 }))
    assert.are.same({ { "b/2.png" }, { "b" } }, { saved.names, saved.labels })
  end)

  it("checks the output before it decodes an image", function()
    support.write_file(folder .. "/broken/a.png", "no image")
    local function to(output)
      return { "--model", "mono.striate", "broken", "-o", output }
    end
    assert_fails(to "out.npz", "a.png")
    assert_fails(to "out.xlsx", "must end in .npz")
    assert_fails(to "nowhere/out.npz", "'nowhere/' does not exist")
    assert_fails({ "--on-error=skip", unpack(to "nowhere/out.npz") }, "'nowhere/' does not exist")
    assert_fails(
      { "--preset", "serre", "--stage", "C9", "broken", "-o", "out.npz" },
      "no layer named 'C9'"
    )
    assert_fails(
      { "--preset", "serre", "--save-model", "no/m.striate", "broken", "-o", "out.npz" },
      "'no/'"
    )
  end)

  it("never overwrites an input, under any name", function()
    local list = support.read_file(folder .. "/pairs/list.csv")
    assert(lfs.link("stereo.striate", folder .. "/model.npz", true))
    assert(lfs.link("pairs/" .. data.names[3], folder .. "/image.npy", true))
    for _, output in ipairs { "./pairs/../pairs/list.csv", "model.npz", "image.npy" } do
      assert_fails({ "--model", "stereo.striate", "pairs/list.csv", "-o", output }, "would destroy")
    end
    assert.are.equal(list, support.read_file(folder .. "/pairs/list.csv"))
  end)

  it("takes its own settings before the environment's", function()
    local result = support.run {
      folder = folder,
      environment = { STRIATE_THREADS = "many", STRIATE_DEVICE = "tpu" },
      "encode",
      "--model=stereo.striate",
      "--threads",
      "1",
      "--device=cpu",
      "pairs",
      "--output=set.npy",
    }
    assert.are.equal(0, result.status, result.errors)
  end)

  it("explains itself", function()
    support.assert_mentions(support.run({ "encode", "--help" }).output, "--model", "mutch_lowe")
    assert_fails({ "pairs" }, "missing option '-o'", "--help")
    assert_fails({ "pairs", "-o", "out.npz" }, "--model FILE", "--preset")
    assert_fails({ "--preset", "sterio", "pairs", "-o", "out.npz" }, "did you mean 'stereo'?")
    assert_fails({ "--preset", "serre", "--threads", "0", "pairs", "-o", "out.npz" }, "--threads")
  end)
end)
