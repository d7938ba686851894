---What every way of installing has to give, and the means to check it.
local busted = require "busted"
local lfs = require "lfs"
local st = require "striate"
local support = require "spec.support"
local terminal = require "spec.support.terminal"

local installation = {}

installation.build = support.striate:match "^(.*)/"

---Runs a command that has to succeed, and gives its output.
function installation.output_of(command)
  local result = support.run(command)
  busted.assert.equal(0, result.status, result.output .. result.errors)
  return result.output
end

local output_of = installation.output_of

---Gives a new prefix with the build installed in it.
function installation.install()
  local prefix = support.temporary_folder() .. "/prefix"
  output_of { program = "cmake", "--install", installation.build, "--prefix", prefix }
  return prefix
end

local JOB = [[
local st = require "striate"
local data = st.stimuli.solids { count = 2, seed = 2 }
local model = st.model {
  st.Pyramid { size = 64, levels = 3 }, st.S1 {}, st.D1 {}, st.C1 {}, st.S2 {}, st.C2 {},
}
st.save("model.striate", model:fit(data))
st.save("rows.mat", { rows = st.load("model.striate"):encode(data) })
print(st.load("rows.mat").rows:mean())
st.show((data:get(1)), "picture.png")
st.plot.lines({ 1, 4, 9 }, "plot.png")
for _, searched in ipairs { "striate", "striate.build" } do
  print(package.searchpath(searched, package.path))
end
for line in io.lines "/proc/self/maps" do
  if line:find "libstriate" then
    print(line:match "/.*")
  end
end
]]

local ENDLESS_JOB = [[
local st = require "striate"
st.show(st.eye(8))
st.model { st.Population {} }:encode(st.stimuli.solids { count = 1e5 })
]]

---@class spec.Installed
---@field prefix string
---@field lib string the folder that holds `striate/libstriate.so` and `pkgconfig`
---@field documents string the folder that holds the README

---What runs `script` in an empty folder, with the installed command or with plain LuaJIT.
---@param installed spec.Installed
---@param runner "striate"|"luajit"
---@return spec.Command
local function command_for(installed, runner, script)
  local folder = support.temporary_folder()
  local command = { support.write_file(folder .. "/script.lua", script), folder = folder }
  if runner == "luajit" then
    local path = "PREFIX/share/lua/5.1/?.lua;PREFIX/share/lua/5.1/?/init.lua;;"
    command.program = "luajit"
    command.environment = { LUA_PATH = path:gsub("PREFIX", installed.prefix) }
  else
    command.program = installed.prefix .. "/bin/striate"
  end
  return command
end

---@param installed spec.Installed
---@param runner "striate"|"luajit"
function installation.run_script(installed, runner, script)
  return output_of(command_for(installed, runner, script))
end

---Runs a compiler in a new folder, with the flags that pkg-config gives.
---@param installed spec.Installed
---@return string program
function installation.compile(installed, compiler, source)
  local folder = support.temporary_folder()
  local line = '%s -Wall -Wextra -pedantic -Werror "$0" $(pkg-config --cflags --libs striate)'
  output_of {
    program = "sh",
    "-c",
    line:format(compiler),
    source,
    folder = folder,
    environment = { PKG_CONFIG_PATH = installed.lib .. "/pkgconfig" },
  }
  return folder .. "/a.out"
end

---@return string[] paths left, right, left, ...
local function write_pairs(count)
  local folder, data, paths = support.temporary_folder(), st.stimuli.solids { count = count }, {}
  for i = 1, count do
    for eye, image in ipairs { data:get(i) } do
      paths[#paths + 1] = ("%s/%d-%d.png"):format(folder, i, eye)
      st.image.write(paths[#paths], image)
    end
  end
  return paths
end

---Declares the specs that every installation has to pass.
---@param installed spec.Installed filled in by the time that they run
function installation.check(installed)
  local assert, it = busted.assert, busted.it

  for _, runner in ipairs { "striate", "luajit" } do
    it(("fits and encodes in %s, from its own files alone"):format(runner), function()
      local expected = output_of { "-", input = JOB, folder = support.temporary_folder() }
      local mean, paths = installation.run_script(installed, runner, JOB):match "^(.-)\n(.*)$"
      assert.near(tonumber(expected:match "^.-\n"), tonumber(mean), 1e-6)
      support.assert_mentions(paths, "init.lua", "build.lua", "libstriate.so", st.hardware "cpu")
      for path in paths:gmatch "[^\n]+" do
        assert.equal(installed.prefix, path:sub(1, #installed.prefix))
      end
    end)

    it(("draws a picture and its progress on a terminal, in %s"):format(runner), function()
      local session = terminal.start(command_for(installed, runner, ENDLESS_JOB))
      support.assert_mentions(session:expect " left", "▀", "/200000 pairs")
      session:hang_up()
    end)
  end

  it("has every plug-in that needs no CUDA", function()
    for name in lfs.dir(installation.build) do
      local is_apart = name == "libstriate-cuda.so" or name == installed.packaged_apart
      if name:find "^libstriate.*%.so$" and not is_apart then
        assert(lfs.attributes(installed.lib .. "/striate/" .. name))
      end
    end
  end)

  it("answers for help in the REPL", function()
    local command =
      { program = installed.prefix .. "/bin/striate", "-i", input = "?st.eval.splits" }
    support.assert_mentions(output_of(command), "training rows a class")
  end)

  it("has the manual, and examples that find their modules", function()
    assert(lfs.attributes(installed.documents .. "/docs/install.md"))
    local example = installed.documents .. "/examples/dots.lua"
    local help = output_of { program = installed.prefix .. "/bin/striate", example, "--help" }
    support.assert_mentions(help, "Usage")
  end)

  it("builds the C example, which gives Lua's numbers", function()
    local source = installed.documents .. "/examples/c/encode.c"
    local paths = write_pairs(2)
    local printed =
      output_of { program = installation.compile(installed, "cc", source), unpack(paths) }
    local rows = loadstring("return {" .. printed:gsub("(.-)\n", "{%1},") .. "}")()
    local data = st.dataset.files { { paths[1], paths[2] }, { paths[3], paths[4] } }
    support.assert_close(st.presets.stereo({}):fit(data):encode(data), st.tensor(rows), 1e-5)
  end)
end

return installation
