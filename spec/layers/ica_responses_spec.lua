---ICA with given weights. Large filters on large maps go by Fourier transform, in tiles of 128
---cells a side, and the others product by product.
local inputs = require "spec.support.inputs"
local maps = require "spec.plain.maps"
local parity = require "spec.support.parity"
local plain_ica = require "spec.plain.ica"
local plain_population = require "spec.plain.population"
local st = require "striate"
local support = require "spec.support"

local check = parity.checker("ICA", plain_ica)

local CODE_TOLERANCE = { absolute = 0, relative = 1e-4 }

local function filters(count, features, size)
  return st.randn({ count, features, size, size }, count)
end

---Like fitted ones: large, and blind to brightness.
local function balanced_filters(count, size)
  local weights = 5 * st.randn({ count, size * size }, 1)
  return (weights - weights:mean(2):reshape(count, 1)):reshape(count, 1, size, size)
end

local function plain_image(image)
  return { left = { { spacing = 1, activity = { image:totable() } } } }
end

local function population_model(weights, grid)
  return st.model { st.ICA { weights = weights }, st.Population { grid = grid } }
end

---Checks the code of each image in a stack, which one model encodes with no map in between.
local function check_codes(weights, grid, images)
  local codes = population_model(weights, grid):encode(images)
  for i = 1, images:shape()[1] do
    local responses = plain_ica(plain_image(images[i]), { weights = weights })
    support.assert_close(codes[i], plain_population(responses, { grid = grid }), CODE_TOLERANCE)
  end
end

parity.on_each_device("ICA's responses", function()
  it("agree for small filters on any map, which loses its small levels and disparity", function()
    local input =
      inputs.noise_map { features = 3, disparity = true, { 17, 38 }, { 4, 4 }, { 3, 9 } }
    local result = check({ weights = filters(11, 3, 4) }, input)
    assert.are.equal(2, result.levels)
    assert.is_nil(result:disparity(1))
  end)

  it("agree for filters of one cell, and for ones larger than a tile", function()
    check({ weights = filters(2, 1, 1) }, inputs.image_map(3, 5))
    check({ weights = filters(1, 1, 130) }, plain_image(st.randn({ 131, 133 }, 1)))
  end)

  it("agree on exactly one tile, with an odd number of filters", function()
    check({ weights = filters(3, 1, 20) }, plain_image(st.rand({ 128, 128 }, 1)))
  end)

  it("keep their sign if they are not rectified, by either method", function()
    check({ weights = filters(3, 1, 3), rectify = false }, inputs.image_map(9, 12))
    check({ weights = filters(2, 1, 20), rectify = false }, plain_image(st.rand({ 128, 128 }, 1)))
  end)

  it("agree across the seams between tiles", function()
    check({ weights = filters(2, 1, 21) }, plain_image(st.randn({ 129, 150 }, 1)))
  end)

  it("agree for large filters on several eyes, levels and features", function()
    local input = inputs.noise_map { features = 2, { 70, 75 }, { 9, 9 }, { 30, 64 } }
    check({ weights = filters(2, 2, 24) }, input)
  end)

  it("agree on a bright image of little contrast", function()
    for _, side in ipairs { 25, 90 } do
      local image = 0.9 + 1e-4 * st.rand({ side, side }, 1)
      local input, options = plain_image(image), { weights = balanced_filters(2, 20) }
      local expected = plain_ica(input, options).left[1].activity
      support.assert_close(st.ICA(options)(image):activity(1), expected, 1e-6)
    end
  end)

  it("come in slabs that join up", function()
    local images, weights = st.rand({ 1, 128, 128 }, 1):to(st.device()), filters(51, 1, 12)
    local maxima = st.model({ st.ICA { weights = weights }, st.C2 {} }):encode(images)
    local whole = st.ICA { weights = weights }(images[1]):activity(1)
    support.assert_identical(maxima[1], whole:reshape(51, 117 * 117):max(2))
  end)
end)

parity.on_each_device("ICA followed by Population", function()
  it("agrees on one tile", function()
    check_codes(filters(5, 1, 20), { { 1, 1 }, { 4, 1 } }, st.rand({ 2, 128, 128 }, 1))
  end)

  it("agrees where regions and tiles cut each other", function()
    check_codes(filters(3, 1, 20), { { 1, 1 }, { 5, 6 } }, st.rand({ 1, 140, 171 }, 1))
  end)

  it("agrees with too many regions, or too small filters, to fuse", function()
    check_codes(filters(3, 1, 20), { { 6, 6 } }, st.rand({ 1, 90, 90 }, 1))
    check_codes(filters(9, 1, 3), { { 2, 2 } }, st.rand({ 2, 20, 20 }, 1))
  end)

  it("agrees on a faint image", function()
    check_codes(balanced_filters(4, 20), { { 2, 1 } }, 0.9 + 1e-4 * st.rand({ 1, 90, 90 }, 1))
  end)

  it("shares a blank image equally", function()
    local codes = population_model(balanced_filters(4, 20)):encode(st.full({ 1, 100, 100 }, 0.7))
    support.assert_identical(codes, { { 0.25, 0.25, 0.25, 0.25 } })
  end)

  it("agrees with the two layers run apart on pairs of several levels and features", function()
    local left, right = st.rand({ 2, 2, 90, 100 }, 1), st.rand({ 2, 2, 90, 100 }, 2)
    local layers = {
      st.Pyramid { size = false, levels = 2 },
      st.ICA { weights = filters(3, 2, 20) },
      st.Population { grid = { { 2, 3 } } },
    }
    local codes = st.model(layers):encode(st.dataset.tensors(left, right))
    local apart = layers[3](layers[2](layers[1](left[2], right[2])))
    support.assert_close(codes[2], apart, CODE_TOLERANCE)
  end)

  it("gives the same bits whatever the batch and the number of threads", function()
    local model = population_model(filters(24, 1, 20), { { 2, 2 } })
    local images = st.rand({ 9, 80, 80 }, 1)
    local threads = st.threads()
    finally(function()
      st.threads(threads)
    end)
    st.threads(1)
    local together = model:encode(images)
    st.threads(3)
    support.assert_identical(model:encode(images), together)
    support.assert_identical(model:encode(images:narrow(1, 6, 1))[1], together[6])
  end)
end)

describe("ICA", function()
  it("refuses weights for another number of features", function()
    support.assert_refused(function()
      st.ICA { weights = filters(2, 3, 4) }(st.rand({ 8, 8 }, 1))
    end, "ICA", "3 features", "2 x 1 x 4 x 4")
  end)

  it("refuses weights that are not finite", function()
    local weights = maps.list(2, function(filter)
      return { { { 1, filter == 2 and math.huge or 0 }, { 0, 1 } } }
    end)
    support.assert_refused(function()
      st.ICA { weights = st.tensor(weights) }
    end, "ICA", "finite", "filter 2")
  end)
end)
