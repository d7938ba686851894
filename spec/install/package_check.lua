local installation = require "spec.install.installation"
local lfs = require "lfs"
local support = require "spec.support"

local output_of = installation.output_of

describe("the Debian package", function()
  local installed, packages = { packaged_apart = "libstriate-mpi.so" }, {}

  local function dependencies_of(name)
    return output_of { program = "dpkg-deb", "--field", packages[name], "Depends" }
  end

  setup(function()
    local folder = support.temporary_folder()
    output_of { program = "cpack", "-B", folder, folder = installation.build }
    for file in lfs.dir(folder) do
      if file:find "%.deb$" then
        packages[file:match "^[^_]*"] = folder .. "/" .. file
      end
    end
    output_of { program = "dpkg-deb", "--extract", packages.striate, folder .. "/root" }
    installed.prefix = folder .. "/root/usr"
    installed.lib = installed.prefix .. "/lib"
    installed.documents = installed.prefix .. "/share/doc/striate"
  end)

  installation.check(installed)

  it("asks for the OpenMP build of OpenBLAS, its libraries, Lua's modules and gnuplot", function()
    local asked = dependencies_of "striate"
    support.assert_mentions(asked, "libopenblas0-openmp", "libpng", "libedit", "gnuplot")
    support.assert_mentions(asked, "libtiff", "libnetpbm", "libstb") -- for a plug-in
    support.assert_mentions(asked, "luajit", "lua-argparse", "lua-cjson", "lua-filesystem")
  end)

  it("asks for nothing that scripts/setup did not install", function()
    local control = support.write_file(support.temporary_folder() .. "/control", "Source: none\n")
    for name in pairs(packages) do
      local asked = dependencies_of(name):gsub("^striate %(.-%), ", "")
      output_of { program = "dpkg-checkbuilddeps", "-I", "-d", asked, control }
    end
  end)

  it("leaves the MPI plug-in to a package of its own", function()
    assert.is_nil((lfs.attributes(installed.lib .. "/striate/libstriate-mpi.so")))
    assert.not_matches("mpi", dependencies_of "striate")
    if lfs.attributes(installation.build .. "/libstriate-mpi.so") then
      local files = output_of { program = "dpkg-deb", "--contents", packages["striate-mpi"] }
      support.assert_mentions(files, "./usr/lib/striate/libstriate-mpi.so")
    end
  end)

  it("leaves the CUDA plug-in to a package of its own", function()
    assert.is_nil((lfs.attributes(installed.lib .. "/striate/libstriate-cuda.so")))
    assert.not_matches("cublas", dependencies_of "striate")
    if lfs.attributes(installation.build .. "/libstriate-cuda.so") then
      local files = output_of { program = "dpkg-deb", "--contents", packages["striate-cuda"] }
      support.assert_mentions(files, "./usr/lib/striate/libstriate-cuda.so")
    end
  end)
end)
