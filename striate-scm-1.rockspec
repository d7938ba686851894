rockspec_format = "3.0"
package = "striate"
version = "scm-1"

-- `luarocks make` builds the checkout that it is run in. docs/install.md shows how to put the URL
-- of your own clone here.
source = { url = "git+file:///usr/local/src/striate" }

description = {
  summary = "Hierarchical models of vision",
  license = "unspecified",
  detailed = "A C and CUDA engine for stereo HMAX, classic HMAX and perceptual manifolds. "
    .. "It needs LuaJIT, GCC 16, CMake 4.4 and the libraries in docs/install.md.",
}

supported_platforms = { "linux" }
dependencies = { "lua == 5.1", "argparse", "lua-cjson", "luafilesystem" }

-- The build is laid out as it will lie in the tree. LuaRocks takes it there from LUADIR and LIBDIR.
build = {
  type = "command",
  build_command = [[
    cmake -S . -B build-rock -DCMAKE_INSTALL_LIBDIR=lib/lua/5.1 -DCMAKE_INSTALL_DOCDIR=doc \
      -DCMAKE_INSTALL_INCLUDEDIR=lib/lua/5.1/striate/include $STRIATE_CMAKE_OPTIONS &&
    cmake --build build-rock --parallel `nproc`]],
  install_command = [[
    cmake --install build-rock --prefix "$(PREFIX)" && cd "$(PREFIX)" &&
    mv share/lua/5.1/* "$(LUADIR)" && mv lib/lua/5.1/* "$(LIBDIR)" &&
    rmdir share/lua/5.1 share/lua share lib/lua/5.1 lib/lua]],
}
