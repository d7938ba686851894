local archive = require "striate.storage.archive"
local json = require "striate.storage.json"
local st = require "striate"
local support = require "spec.support"

local assert_identical, assert_refused = support.assert_identical, support.assert_refused

local folder = support.temporary_folder()
local path = folder .. "/model.striate"

local left = st.rand({ 12, 24, 26 }, 1)
local pairs_data = st.dataset.tensors(left:narrow(3, 1, 24), left:narrow(3, 2, 24))

local function small_model()
  return st.model {
    st.Pyramid { size = false, levels = 2 },
    st.S1 { size = 5, phase = 1 / 3 },
    st.D1 { range = { -2, 3 } },
    st.C1 { size = 4, stride = 2 },
    st.S2 { templates = 5, size = 2, name = 'a "name"/%s é' },
    st.C2 {},
    st.Standardize {},
    st.PCA { dims = 3 },
  }
end

local fitted = small_model():fit(pairs_data, { check = false })

local function reloaded(model)
  st.save(path, model)
  return st.load(path)
end

---Saves the fitted model with its description and its arrays (by entry) changed by `edit`.
local function save_edited(edit)
  st.save(path, fitted)
  local arrays = {}
  local description = archive.read(path, function(reader)
    for name in reader.text("model.json"):gmatch '"(layers/[^"]*)"' do
      arrays[name] = reader.tensor(name)
    end
    return json.decode("model.json", reader.text "model.json")
  end)
  local entries = { { name = "model.json", content = edit(description, arrays) } }
  entries[1].content = entries[1].content or json.encode(description)
  for name, tensor in pairs(arrays) do
    table.insert(entries, { name = name, content = tensor })
  end
  archive.save(path, entries)
end

local function assert_unreadable(...)
  assert_refused(function()
    st.load(path)
  end, path, ...)
end

describe("a saved model", function()
  it("gives the same bits, and has the same layers", function()
    local loaded = reloaded(fitted)
    assert_identical(loaded:encode(pairs_data), fitted:encode(pairs_data))
    assert.equal(tostring(fitted), tostring(loaded))
    assert.equal(2, loaded.eyes)
    for i, layer in ipairs(fitted.layers) do
      assert.same(layer.options, loaded.layers[i].options)
    end
    assert.same(fitted.layers[5].source, loaded.layers[5].source)
  end)

  it("can be fitted afresh, but for the arrays that it was given", function()
    local options = { check = false, seed = 2 }
    local expected = small_model():fit_encode(pairs_data, options)
    assert_identical(reloaded(fitted):fit_encode(pairs_data, options), expected)
    assert_identical(reloaded(small_model()):fit_encode(pairs_data, options), expected)

    local weights = st.randn({ 4, 1, 3, 3 }, 1)
    local given = st.model { st.ICA { weights = weights, patches = 1 }, st.Population {} }
    assert_identical(reloaded(given):fit(left):layer("ICA").weights, weights)
  end)

  for _, device in ipairs(st.devices()) do
    it("has the same bytes from " .. device .. ", and loads onto it", function()
      local default = st.device()
      finally(function()
        st.device(default)
      end)
      st.save(path, fitted)
      local bytes = support.read_file(path)
      st.device(device)
      local loaded = st.load(path)
      assert.equal(device, loaded:layer("PCA").axes:device())
      st.save(path, loaded)
      assert.is_true(bytes == support.read_file(path))
    end)
  end

  it("keeps every kind of plain data", function()
    local notes = { 0.1, 2 ^ -1074, 2 ^ 53 - 1, -math.huge, "\0\255\n", false, {}, { a = { 1 } } }
    local learned = { mean = st.zeros(1), rounding = st.zeros(1), deviations = st.ones(1) }
    learned.notes = notes
    local model = st.model { st.Standardize({}):with { learned = learned } }
    assert.same(notes, reloaded(model).layers[1].notes)
  end)

  it("is left whole by a save that fails", function()
    st.save(path, fitted)
    local bytes = support.read_file(path)
    local model = st.model { st.Standardize({}):with { learned = { mean = print } } }
    assert_refused(function()
      st.save(path, model)
    end, path, "mean is a function")
    local result = support.run {
      program = "sh",
      "-c",
      [[trap '' XFSZ; ulimit -f 2; exec "$0" -e 'p = "model.striate" st.save(p, st.load(p))']],
      support.striate,
      folder = folder,
    }
    support.assert_mentions(result.errors, "cannot write 'model.striate': File too large")
    assert.is_true(bytes == support.read_file(path))
  end)
end)

describe("a model file is refused", function()
  it("if it is truncated", function()
    st.save(path, fitted)
    local bytes = support.read_file(path)
    for length = 0, #bytes - 1, 97 do
      support.write_file(path, bytes:sub(1, length))
      assert_unreadable "truncated"
    end
  end)

  it("if a changed bit would change the model", function()
    st.save(path, fitted)
    local bytes, refusals = support.read_file(path), 0
    for place = 1, #bytes, 23 do
      local changed = string.char(bit.bxor(bytes:byte(place), 2 ^ (place % 8)))
      support.write_file(path, bytes:sub(1, place - 1) .. changed .. bytes:sub(place + 1))
      local succeeded, result = pcall(st.load, path)
      if succeeded then
        st.save(path, result)
        assert.is_true(bytes == support.read_file(path))
      else
        support.assert_mentions(result, path)
        refusals = refusals + 1
      end
    end
    assert.is_true(refusals > 100)
  end)

  -- Lua that edits `file`, its `layers` or its `arrays`, and what the message must say.
  for _, case in ipairs {
    { "file.version = 2", "version 2", "newer release" },
    { "file.version = '1'", "no valid version" },
    { "file.format = 'other'", "does not describe a Striate model" },
    { "return 'os.exit(3)'", "not valid JSON" },
    { "file.eyes = 3", "eyes must be 1 or 2" },
    { "file.layers = 5", "no list of layers" },
    { "layers[2].options = nil", "layer 2", "options" },
    { "layers[2].type = 'S9'", "layer 2", "no layer 'S9'" },
    { "layers[2].type = 'save'", "no layer 'save'" },
    { "layers[2].options.colour = 1", "no option 'colour'" },
    { "layers[2].options.size = 'big'", "size must be" },
    { "layers[2].learned = {}", "S1 learns nothing" },
    { "layers[5].options.size = 3", "layer 5", "size" },
    { "layers[5].learned.disparity = 1", "disparity must be a tensor" },
    { "layers[5].learned['a/b'] = 1", "the key 'a/b'" },
    { "layers[5].options.templates = 4", "layer 5", "4 x features" },
    { "layers[5].learned.sigma = 1", "'sigma' both" },
    { "layers[1], layers[8] = layers[8], layers[1]", "takes a map" },
    { "layers[8].learned.axes = nil", "lacks its learned array 'axes'" },
    { "layers[8].learned.mean = layers[8].learned.deviations", "layer 8", "used twice" },
    { "local l = layers[8].learned l.mean, l.deviations = l.deviations, l.mean", "layer 8" },
    { "arrays['layers/8/learned/axes.npy'] = nil", "axes.npy: it is missing" },
    { "arrays['layers/8/learned/axes.npy'] = st.ones(2, 10)", "2 x 10, but", "as 3 x 10" },
    { "arrays['layers/8/learned/axes.npy']:set(1, 1, 0 / 0)", "not finite" },
  } do
    it("after " .. case[1], function()
      local edit = assert(load("local st, file, layers, arrays = ... " .. case[1]))
      save_edited(function(description, arrays)
        return edit(st, description, description.layers, arrays)
      end)
      assert_unreadable(unpack(case, 2))
    end)
  end

  it("if it is missing, or some other zip", function()
    archive.save(path, { { name = "a.npy", content = st.ones(1) } })
    assert_unreadable "model.json: it is missing"
    os.remove(path)
    assert_unreadable "No such file"
  end)
end)

describe("models saved in version 1 of the format", function()
  local function fixture(name)
    return st.load("spec/fixtures/models/1/" .. name)
  end

  local pair, scenes = fixture "pair.npy", fixture "scenes.npy"
  local stereo_data = st.dataset.tensors(pair:narrow(1, 1, 1), pair:narrow(1, 2, 1))
  for name, data in pairs {
    stereo = stereo_data,
    manifold = scenes,
    manifold_plus = scenes,
    mutch_lowe = pair,
    serre = pair,
  } do
    it("still give the codes of " .. name, function()
      support.assert_close(fixture(name .. ".striate"):encode(data), fixture(name .. "_codes.npy"))
    end)
  end
end)
