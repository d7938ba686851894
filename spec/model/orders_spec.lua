---Seeded random orders of layers: those that make sense run, and the others are refused.
local inputs = require "spec.support.inputs"
local parity = require "spec.support.parity"
local st = require "striate"
local support = require "spec.support"

local RANGE, CHAINS = 5, 30

---Gives a function that picks one of its arguments.
local function chooser(seed)
  local draws, used = st.rand({ 1000 }, seed):totable(), 0
  return function(...)
    used = used + 1
    return (select(1 + math.floor(draws[used] * select("#", ...)), ...))
  end
end

local function root(activity, disparity)
  return activity:abs():sqrt(), disparity
end

---Small windows, so that any five in a row fit the images.
local function map_layer(pick)
  return pick(
    st.S1 { size = pick(3, 5), wavelength = 3, sigma = 2, orientations = 2, normalize = "l2" },
    st.D1 { range = RANGE, rows = pick(0, 1), window = pick(1, 4) },
    st.D2 { range = RANGE },
    st.C1 { size = pick(2, 3), stride = pick(1, 2), scales = 1, carry = pick("winner", "max") },
    st.S2 {
      templates = pick(3, 17),
      size = 2,
      threshold = 0,
      afferents = pick("all", "dominant", 3),
    },
    st.ICA { filters = 2, size = 2, patches = 300, iterations = 3 },
    st.Inhibit { level = pick(0.2, 0.5) },
    st.Lambda(root)
  )
end

local function readout(pick)
  local plain = pick(st.C2 {}, st.Population {}, st.Flatten {})
  return pick(plain, plain, st.Branch { { map_layer(pick), st.C2 {} }, { plain } })
end

local function random_chain(pick)
  local layers = { pick(st.Pyramid { size = false, levels = 2 }, nil) }
  if pick(true, false, false) then -- a signed map, which D1 would refuse as it is
    layers[#layers + 1] = pick(st.Contrast {}, st.S1 { size = 3, rectify = false })
    layers[#layers + 1] = st.Lambda(root)
  end
  for _ = 1, pick(1, 2, 3) do
    layers[#layers + 1] = map_layer(pick)
  end
  layers[#layers + 1] = readout(pick)
  layers[#layers + 1] = pick(st.Normalize {}, nil)
  return layers
end

local function explained(model, work)
  local succeeded, message = pcall(work)
  assert(succeeded, ("%s\nin %s"):format(message, model))
end

parity.on_each_device("a random order", function()
  local grey = inputs.pairs(3, 36, 44)
  local colour = st.dataset.tensors(st.rand({ 3, 3, 35, 37 }, 1))

  for seed = 1, CHAINS do
    it("gives what its layers give one by one, for seed " .. seed, function()
      local pick = chooser(seed)
      local model, data = st.model(random_chain(pick)), pick(grey, grey, colour)
      explained(model, function()
        parity.assert_plan_agrees(model:fit(data, { check = false }), data, RANGE)
      end)
    end)
  end

  it("may embed the top of HMAX", function()
    local layers = inputs.model().layers
    layers[8] = st.LLE { dims = 2, neighbors = 8 }
    assert.same({ 14, 2 }, st.model(layers):fit_encode(inputs.pairs(14, 31, 40)):shape())
  end)
end)

describe("a random order is refused when it is built", function()
  local function assert_each_refused(spoil)
    for seed = 1, CHAINS do
      local pick = chooser(seed)
      local layers = random_chain(pick)
      local words = spoil(layers, pick)
      support.assert_refused(function()
        st.model(layers)
      end, unpack(words))
    end
  end

  it("if a map layer follows a vector", function()
    assert_each_refused(function(layers, pick)
      layers[#layers + 1] = pick(map_layer(pick), st.C2 {}, st.Pyramid {})
      return { ("(layer %d) takes a map"):format(#layers), "move it earlier" }
    end)
  end)

  it("if a window is wider than any image could leave it", function()
    assert_each_refused(function(layers, pick)
      table.insert(layers, 1, st.Pyramid { size = { 20, 20 }, levels = 1 })
      local wide = pick(st.S1 { size = 21 }, st.C1 { size = 30, scales = 1 }, st.S2 { size = 25 })
      table.insert(layers, 2, wide)
      return { wide.type .. " (layer 2)", "20" }
    end)
  end)

  it("if an item is no layer", function()
    assert_each_refused(function(layers, pick)
      local place = pick(1, 2)
      table.insert(layers, place, pick(st.C1, "C1", 4))
      return { ("item %d of the model"):format(place), "not a layer" }
    end)
  end)
end)
