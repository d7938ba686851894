local installation = require "spec.install.installation"
local st = require "striate"
local support = require "spec.support"

local output_of = installation.output_of

describe("cmake --install, staged with DESTDIR and then moved,", function()
  local installed = {}

  setup(function()
    local folder = support.temporary_folder()
    output_of {
      program = "cmake",
      "--install",
      installation.build,
      "--prefix",
      "/opt/first",
      environment = { DESTDIR = folder },
    }
    installed.prefix = folder .. "/moved"
    assert(os.rename(folder .. "/opt/first", installed.prefix))
    installed.lib = installed.prefix .. "/lib"
    installed.documents = installed.prefix .. "/share/doc/striate"
  end)

  installation.check(installed)

  it("runs the README's script as the build does", function()
    local script = support.read_file(installed.documents .. "/README.md"):match "```lua\n(.-)```"
    local expected = output_of { "-", input = script, folder = support.temporary_folder() }
    assert.equal(expected, installation.run_script(installed, "striate", script))
  end)

  for _, compiler in ipairs { "cc -std=c99", "cc -std=c23", "c++ -std=c++11", "c++ -std=c++23" } do
    it("has a header that needs no other, for " .. compiler, function()
      local source = support.write_file(
        support.temporary_folder() .. "/main.c",
        "#include <striate.h>\nint main(void) { return st_device_open(ST_CPU); }\n"
      )
      output_of { program = installation.compile(installed, compiler, source) }
    end)
  end

  it("starts within 50 ms", function()
    local line = support.quote(installed.prefix .. "/bin/striate") .. " -e 'print(1)'"
    local least = math.huge -- other work on the machine can only add time
    for _ = 1, 50 do
      local start = st.clock()
      local pipe = assert(io.popen(line))
      assert.equal("1\n", pipe:read "*a")
      pipe:close()
      least = math.min(least, st.clock() - start)
    end
    assert(least < 0.05, ("the quickest start took %.0f ms"):format(1000 * least))
  end)
end)
