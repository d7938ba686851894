local installation = require "spec.install.installation"
local support = require "spec.support"

-- Commits the working tree to a new repository, and installs from that one's URL. The build is
-- unoptimised, which saves most of its time.
local INSTALL = [[
  mkdir "$0/clone"
  git ls-files -z --cached --others --exclude-standard |
    tar --create --null --files-from=- --ignore-failed-read | tar --extract --directory "$0/clone"
  cd "$0/clone"
  git init --quiet
  git add .
  git -c user.name=spec -c user.email= -c commit.gpgsign=false commit --quiet --message=Snapshot
  sed "s|git+file://[^\"]*|git+file://$PWD|" striate-scm-1.rockspec >../striate-scm-1.rockspec
  cd ..
  export STRIATE_CMAKE_OPTIONS="-DSTRIATE_CUDA=OFF -DCMAKE_BUILD_TYPE=None"
  luarocks --lua-version 5.1 --tree "$0/tree" install --deps-mode none striate-scm-1.rockspec
  rm -rf clone
]]

describe("the rock, from a local git URL,", function()
  local installed = {}

  setup(function()
    local folder = support.temporary_folder()
    -- Not through `support.run`, whose time limit is too short for a build on a slow machine.
    local log = folder .. "/log"
    local line = ("sh -ec %s %s >%s 2>&1"):format(
      support.quote(INSTALL),
      support.quote(folder),
      support.quote(log)
    )
    assert.equal(0, os.execute(line), support.read_file(log))
    installed.prefix = folder .. "/tree"
    installed.lib = installed.prefix .. "/lib/lua/5.1"
    installed.documents = installed.prefix .. "/lib/luarocks/rocks-5.1/striate/scm-1/doc"
  end)

  installation.check(installed)
end)
