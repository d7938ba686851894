local Scope = require "striate.cli.repl.scope"
local complete = require "striate.cli.repl.completion"
local repl = require "spec.support.repl"
local st = require "striate"
local support = require "spec.support"

local function folder_of(names)
  local folder = support.temporary_folder()
  for _, name in ipairs(names) do
    support.write_file(folder .. "/" .. name, name)
  end
  return folder
end

describe("Tab", function()
  local scope

  before_each(function()
    scope = Scope.new()
    scope:provide("st", st)
    scope:provide("model", st.model { st.S1 {} })
    scope:provide("images", st.zeros(2, 3))
  end)

  local function adds(expected, line, earlier)
    assert.are.equal(line .. expected, complete(scope, earlier or "", line, "\t", 80))
  end

  local function lists(expected, line)
    local completed, listing = complete(scope, "", line, "\t", 1000)
    assert.is_nil(completed)
    assert.are.equal(expected, listing and listing:gsub("%s+", " ") or "")
  end

  it("completes variables, keywords and fields", function()
    adds("ges", "print(ima")
    adds("tion", "local func")
    adds("lits", "x = st.eval.sp")
    adds("olid", "st.stimuli.s")
  end)

  it("offers public methods after a colon, and fields too after a dot", function()
    lists("field fit fit_encode forward", "model:f")
    adds("er", "model:lay")
    lists("layer layers", "model.layer")
    lists("", "model.pipe")
    lists("", "images:wra")
    adds("ientations", "model.layers[1].or")
    adds("pe", "images[1]:sha")
  end)

  it("knows what a call would give", function()
    adds("pe", "st.zeros(2, f(3)):abs():sha")
    adds("code", "st.presets.stereo{}:en")
    adds("zen", "model:layer 'S2':fro")
  end)

  it("offers the options of a layer or function, less those that are given", function()
    adds("ientations = ", "st.model{st.Pyramid{}, st.S1{or")
    adds("gma = ", "st.S1{size = f(1, 2), si")
    adds("gma = ", "  si", "st.S1 {\n  size = 3, -- odd\n")
    lists("check seed", "model:fit(images, { ")
    adds("peats = ", "st.eval.splits(x, {1, 2}, {re")
    lists("", "st.eval.splits(x, {tra")
    adds("om = ", "st.show(images, {zo")
    adds("om = ", "st.show(images, 'a.png', {zo")
    adds("ep = ", "images:sum(1, {ke")
    adds('minance"', 'st.S1{normalize = "lu')
  end)

  it("offers the options of the user's own layer", function()
    scope:provide("Own", st.layer.define { name = "Own", options = { gain = 1 }, forward = print })
    adds("in = ", "Own{ga")
  end)

  it("completes paths, as they must be written in the string", function()
    local names = { "my images/ä.png", "my images/ö.png", "it's \\\n.csv", "\255x", ".hidden" }
    local folder = folder_of(names)
    adds(" images/", ('st.load("%s/my'):format(folder))
    lists("ä.png ö.png", ('"%s/my images/'):format(folder))
    adds(".png", ('"%s/my images/ö'):format(folder))
    adds([[\'s \\\n.csv]], ("'%s/it"):format(folder))
    adds([[ \\\n.csv]], ("'%s/it\\'s"):format(folder))
    lists([[it's \\\n.csv my images/ \255x]], ('"%s/'):format(folder))
    lists("", ('"%s/absent/'):format(folder))
  end)

  it("indents at the start of a line, and does nothing in a comment", function()
    adds("  ", "")
    adds("  ", "do\n  ")
    lists("", "x = 1 -- st.ze")
  end)

  it("never runs the user's code", function()
    local calls = 0
    local function count()
      calls = calls + 1
      return { field = 1 }
    end
    scope:provide("make", count)
    scope:provide("lazy", setmetatable({}, { __index = count, __tostring = count, __call = count }))
    for _, line in ipairs { "make().f", "lazy.a.f", "lazy[1]:f", "lazy{f1", "st[make()].f" } do
      lists("", line)
    end
    assert.are.equal(0, calls)
  end)
end)

describe("Tab on a terminal", function()
  it("completes and lists, also in the C locale and under ~", function()
    local folder = folder_of { "große Bilder/猫.txt" }
    local user = repl.start { folder = folder, environment = { LC_ALL = "C", HOME = folder } }
    user:enter "local größe_max = 7"
    user:tab("grö", "_max")
    assert.are.equal("7", user:enter "")

    support.assert_mentions(user:tab("st.stimuli.", "solids"), "leaves")
    user:tab("le", "aves")
    user:tab("{co", "unt =")
    assert.are.equal("12", user:enter "3}.size")

    user:tab('io.open("~/gr', "Bilder/")
    user:tab("", ".txt")
    assert.are.equal("große Bilder/猫.txt", user:enter '"):read "*a"')

    user:tab("st.ze)\2", "ros") -- Ctrl-B goes back
    assert.are.equal("tensor of 1 on cpu\n  0", user:enter "(1")
    assert.are.equal("3", user:enter "st.aran\t(3):count()") -- typed ahead
    assert.are.equal(0, user:leave())
  end)
end)
