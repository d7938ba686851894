local cjson = require "cjson"
local installation = require "spec.install.installation"
local layer = require "striate.layer"
local option = require "striate.option"
local support = require "spec.support"

local PRELUDE = 'local st = require "striate"; local model, x = st.presets.stereo {}, st.zeros(2)\n'

local RIGHT = {
  'st.S1 { orientations = 8, normalize = "l2", name = "edges" }',
  "st.Pyramid { size = { 128, 96 } }; st.Pyramid { size = false }; st.S2 { activity = x }",
  "st.Branch { { st.C2 {} }, st.C2 {} }; st.Lambda { function(a, d) return a, d end }",
  "print(model:fit(x, { seed = 2 }):encode(x):transpose():mean(1), (x + 1):sqrt())",
  'print(st.eval.splits(x, { "a", "b" }, { train = 5 }).mean)',
  'st.plot.bars({ 1 }, "a.png", { labels = { "a" } }); st.plot.lines(x, { xlog = true })',
  'st.show(x); st.show(x, { title = "x" }); st.show(x, x, "a.png", { anaglyph = true })',
  'st.dataset.csv("a.csv", { color = true, label = 2 }); st.save("a.npz", {}, { compress = true })',
  "st.sweep { { st.C2 {} }, data = x }; print(x:sum(1, { keep = true }), x:max() + 1)",
}

local WRONG = {
  "st.S9 {}",
  "st.S1 { orientation = 8 }",
  'st.S1 { normalize = "l3" }',
  'st.S1 { size = "large" }',
  "model:train(x)",
  "model:fit(x, { sed = 1 })",
  'model:fit(x, { seed = "one" })',
  "x:sum(1, { keepdims = true })",
  "st.eval.splits(x, {}, { trian = 5 })",
  "st.stimuli.solids { cuont = 5 }",
  'st.plot.lines(x, "a.png", { titel = "x" })',
  'st.show(x, "a.png", { eye = "both" })',
  "model:encode(x):average()",
  'print(st.eval.splits(x, { "a", "b" }).average)',
}

describe("lua-language-server, given the installed package,", function()
  local findings = {}

  ---Each layer with all of its defaults written out.
  local function defaults()
    local lines = {}
    for name in pairs(require "striate.layers") do
      for key, declared in pairs(layer.declarations[name].options) do
        if declared.default ~= nil then
          lines[#lines + 1] = ("st.%s { %s = %s }"):format(
            name,
            key,
            option.format(declared.default)
          )
        end
      end
    end
    return lines
  end

  local function every_name()
    local lines = {}
    for name in pairs(require "striate") do
      lines[#lines + 1] = ("print(st.%s)"):format(name)
    end
    return lines
  end

  setup(function()
    local folder, logs = support.temporary_folder(), support.temporary_folder()
    local settings = {
      ["runtime.version"] = "LuaJIT",
      ["workspace.library"] = { installation.install() .. "/share/lua/5.1" },
    }
    support.write_file(folder .. "/.luarc.json", cjson.encode(settings))
    local files = { right = RIGHT, wrong = WRONG, defaults = defaults(), names = every_name() }
    for name, lines in pairs(files) do
      support.write_file(("%s/%s.lua"):format(folder, name), PRELUDE .. table.concat(lines, "\n"))
    end
    support.run {
      program = "lua-language-server",
      "--check=" .. folder,
      "--checklevel=Warning",
      "--check_format=json",
      "--logpath=" .. logs,
      "--metapath=" .. logs .. "/meta",
    }
    for uri, found in pairs(cjson.decode(support.read_file(logs .. "/check.json"))) do
      findings[uri:match "(%w+)%.lua$"] = found
    end
  end)

  it("accepts right code, every name and every default", function()
    assert.same({}, { findings.right, findings.names, findings.defaults })
  end)

  it("marks wrong layers, options, methods and results", function()
    local marked = {}
    for _, finding in ipairs(findings.wrong) do
      local line = finding.range.start.line -- from 0, which is the prelude
      marked[line] = WRONG[line]
    end
    assert.same(WRONG, marked)
  end)
end)
