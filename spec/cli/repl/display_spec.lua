local display = require "striate.cli.repl.display"
local st = require "striate"

local function shows(expected, ...)
  assert.are.equal(expected, display.format(40, ...))
end

describe("the REPL's display", function()
  it("puts a small table on one line, with its list first and its names in order", function()
    shows("{}", {})
    shows('{1, "a\\n", [5] = 2, b = false}', { 1, "a\n", b = false, [5] = 2 })
    shows('{[false] = 1, ["end"] = 0.333333}', { ["end"] = 1 / 3, [false] = 1 })
  end)

  it("gives each field of a larger one a line", function()
    local result = { mean = 0.5, matrix = st.eye(2), rows = st.zeros(50, 50) }
    shows(
      "{\n  matrix = tensor of 2 x 2 on cpu\n    1  0\n    0  1\n  mean = 0.5\n"
        .. "  rows = tensor of 50 x 50 on cpu\n}",
      result
    )
  end)

  it("cuts long lists, long strings, depth and cycles", function()
    shows("{{1, 2, 3, 4, 5, ... 99995 more}}", { st.arange(1e5):totable() })
    assert.matches(
      '^{\n  "xä+.*ä"%.%.%. %(1001 bytes%)\n}$',
      display.format(40, { "x" .. ("ä"):rep(500) })
    )
    shows("{{{{...}}}}", { { { { { 1 } } } } })
    local ring, shared = {}, { 1 }
    ring.self, ring.a, ring.b = ring, shared, shared
    shows("{a = {1}, b = {1}, self = <cycle>}", ring)
  end)

  it("lists a model's stages in the order of its layers", function()
    local model = st.model { st.S1 {}, st.Branch { { st.Population {} }, { st.C2 {} } } }
    local stages = model:forward(st.rand(20, 20))
    stages.Added = true
    local order = "S1 = .*Population = .*C2 = .*Branch = .*Added = "
    assert.matches(order, display.format(80, stages))
  end)

  it("keeps a model's tree within 80 columns", function()
    local text = display.format(80, st.presets.stereo {})
    assert.matches("\n│ +aspect=", text)
    for line in text:gsub("[\128-\191]", ""):gmatch "[^\n]+" do
      assert(#line <= 80, line)
    end
  end)

  it("puts tall values one below the other", function()
    shows("1\tnil\tx", 1, nil, "x")
    shows("tensor of 1 on cpu\n  0\n2", st.zeros(1), 2)
  end)
end)
