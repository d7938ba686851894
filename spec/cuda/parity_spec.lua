-- Whole models, from pixels to vectors, on the GPU against the CPU.
local cuda = require "spec.support.cuda"
local inputs = require "spec.support.inputs"
local parity = require "spec.support.parity"
local st = require "striate"
local support = require "spec.support"

if not cuda.is_present then
  return
end

-- A card gets enough images for several batches on each thread.
local MANY = cuda.is_shim and 1 or 32

---What `work` gives with the model on the CPU, and then on the GPU.
local function on_both(model, work)
  local expected = work(model:to "cpu")
  return expected, work(model:to "cuda")
end

local function assert_encodes_alike(model, data, options, tolerance)
  local expected, actual = on_both(model, function(moved)
    return moved:encode(data, options)
  end)
  assert.equal("cuda", actual:device())
  support.assert_close(actual, expected, tolerance)
end

describe("the stereo model on the GPU", function()
  it("encodes rendered solids as the CPU does", function()
    local data = st.stimuli.solids { task = "shape", count = MANY, seed = 1 }
    assert_encodes_alike(st.presets.stereo({}):to("cpu"):fit(data), data)
  end)

  it("gives the CPU's result at every stage", function()
    local data = inputs.pairs(3, 43, 50)
    local expected, actual = on_both(inputs.model():fit(data), function(moved)
      return moved:forward(data:get(1))
    end)
    for name, stage in pairs(expected) do
      parity.assert_agrees(actual[name], st.is_tensor(stage) and stage or parity.to_plain(stage))
    end
  end)

  it("samples the CPU's templates", function()
    local data = inputs.pairs(4, 43, 50)
    local expected, actual = on_both(inputs.model(), function(moved)
      return moved:fit(data):layer "S2"
    end)
    assert.same(expected.source, actual.source)
    support.assert_close(actual.activity, expected.activity)
    support.assert_close(actual.disparity, expected.disparity, support.DISPARITY)
  end)

  it("gives the same bits whatever the threads, the batch and the images' place", function()
    local data = inputs.pairs(7 * MANY, 43, 50)
    local model = inputs.model():to("cuda"):fit(data)
    local threads = st.threads()
    finally(function()
      st.threads(threads)
    end)
    st.threads(1)
    local expected = model:encode(data)
    st.threads(3)
    support.assert_identical(model:encode(data), expected)
    support.assert_identical(model:encode(data:cache "cuda"), expected)
    support.assert_identical(model:encode(data:select { 5 })[1], expected[5])
  end)

  it("is saved so that it loads where there is no GPU", function()
    local data, folder = inputs.pairs(2, 43, 50), support.temporary_folder()
    local model = inputs.model():to("cuda"):fit(data)
    st.save(folder .. "/model.striate", model)
    local script = ([[
      assert(#st.devices() == 1)
      local folder, data = %q, require("spec.support.inputs").pairs(2, 43, 50)
      st.save(folder .. "/rows.npy", st.load(folder .. "/model.striate"):encode(data))]]):format(
      folder
    )
    local result = support.run { environment = { CUDA_VISIBLE_DEVICES = "" }, "-e", script }
    assert.equal(0, result.status, result.errors)
    support.assert_close(st.load(folder .. "/rows.npy"), model:encode(data))
  end)
end)

describe("the scene model on the GPU", function()
  local DIMS = 3
  local data

  local function preset(name)
    return st.presets[name] { filters = 12, size = 6, patches = 4000, dims = DIMS, neighbors = 12 }
  end

  ---The correlation of each column of `a` with the same of `b`.
  local function correlations(a, b)
    a, b = a - a:mean(1), b - b:mean(1)
    return (a * b):sum(1) / ((a * a):sum(1) * (b * b):sum(1)):sqrt()
  end

  setup(function()
    data = st.stimuli.leaves({ count = 8, size = 48, seed = 1 }):cache()
  end)

  for _, name in ipairs { "manifold", "manifold_plus" } do
    it(("encodes as the CPU does (%s)"):format(name), function()
      local model = preset(name):to("cpu"):fit(data)
      assert_encodes_alike(model, data, { stage = "Population" }, { relative = 1e-3 })
      local unseen = st.stimuli.leaves { count = 3, size = 48, seed = 2 }
      local expected, actual = on_both(model, function(moved)
        return moved:encode(unseen):to "cpu"
      end)
      support.assert_close(correlations(actual, expected), st.ones(DIMS), 1e-3)
    end)
  end

  it("is fitted to the CPU's embedding", function()
    local expected, actual = on_both(preset "manifold", function(moved)
      return moved:fit_encode(data):to "cpu"
    end)
    support.assert_close(correlations(actual, expected), st.ones(DIMS), 1e-3)
  end)
end)
