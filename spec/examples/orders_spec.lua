---The examples of new orders, of layers in Lua and of classic HMAX.
local lfs = require "lfs"
local st = require "striate"
local support = require "spec.support"

local function output_of(arguments)
  local result = support.run(arguments)
  assert.same({ 0, "" }, { result.status, result.errors })
  return result.output
end

local function number_in(output, pattern)
  return (assert(tonumber(output:match(pattern)), output))
end

describe("examples/sweep.lua #slow", function()
  it("ranks all of its orders", function()
    local _, scores = output_of({ "examples/sweep.lua", "--count", "8" }):gsub("\n +0%.%d+ ", "")
    assert.equal(36, scores)
  end)
end)

describe("examples/dots.lua #slow", function()
  it("finds a chain that sees shape in fresh dots, but not in anticorrelated ones", function()
    local output = output_of { "examples/dots.lua", "--count", "20", "--fresh", "1" }
    assert.is_true(number_in(output, "\n101 +%S+ +(%S+)") > 0.75, output)
    assert.is_true(number_in(output, "\n101 +%S+ +%S+ +(%S+)") < 0.65, output)
  end)
end)

describe("examples/normalization.lua #slow", function()
  it("learns to make the features' energies less alike", function()
    local path = support.temporary_folder() .. "/model.striate"
    local output = output_of { "examples/normalization.lua", "-o", path }
    assert.is_true(number_in(output, "(%S+) after") < number_in(output, "(%S+) before") - 0.1)
  end)
end)

describe("examples/similarity.lua #slow", function()
  it("finds distance in the stages after D1, and not before", function()
    local output = output_of { "examples/similarity.lua" }
    assert.is_true(number_in(output, "\nS1 +(%S+)") < 0.2, output)
    assert.is_true(number_in(output, "\nC1 +(%S+)") > 0.5, output)
  end)
end)

describe("examples/caltech.lua #slow", function()
  local folder, data = support.temporary_folder(), st.stimuli.leaves { count = 10 }
  for i, label in ipairs(data.labels) do
    if label == "upright" or label == "lying" then
      lfs.mkdir(folder .. "/" .. label)
      st.image.write(("%s/%s/%d.png"):format(folder, label, i), (data:get(i)))
    end
  end

  for _, preset in ipairs { "mutch_lowe", "serre" } do
    it("tells two classes apart with " .. preset, function()
      local options = { "--preset=" .. preset, "--templates=96", "--train=5", "--runs=2" }
      local output = output_of { "examples/caltech.lua", folder, unpack(options) }
      assert.is_true(number_in(output, "mean class accuracy: (%S+)%%") >= 70, output)
    end)
  end
end)
