local cuda = require "spec.support.cuda"
local lfs = require "lfs"
local support = require "spec.support"

local BUILD = require("striate.build").library:match "^(.*)/"
local PLUGIN = "libstriate-cuda.so"

---Asserts that "cuda" is refused with these words, and that the CPU works on.
local function assert_unusable(environment, ...)
  local script = [[
    print(table.concat(st.devices(), " "))
    print(pcall(function() st.ones(2):to "cuda" end))
    print(st.ones(3):sum())]]
  local result = support.run { environment = environment, "-e", script }
  assert.equal(0, result.status, result.errors)
  local message = result.output:match "^cpu\nfalse\t%(command line%):2: ([^\n]*)\n3\n$"
  support.assert_mentions(assert(message, result.output), ...)

  result = support.run { environment = environment, "--device", "cuda", "-e", "print 'ran'" }
  assert.not_equal(0, result.status)
  assert.equal("", result.output)
  support.assert_mentions(result.errors, ...)
end

---A folder with all of the build's libraries but the plug-in.
local function libraries_without_plugin()
  local folder = support.temporary_folder()
  for name in lfs.dir(BUILD) do
    if name:find "^lib.*%.so" and name ~= PLUGIN then
      assert(lfs.link(BUILD .. "/" .. name, folder .. "/" .. name, true))
    end
  end
  return folder
end

describe("the device 'cuda' is refused, with the cause,", function()
  it("if the plug-in is missing", function()
    local folder = libraries_without_plugin()
    assert_unusable({ LD_LIBRARY_PATH = folder }, "plug-in is missing", folder, "scripts/setup")
  end)

  it("if the plug-in is damaged", function()
    local folder = libraries_without_plugin()
    local path = support.write_file(folder .. "/" .. PLUGIN, "no library")
    assert_unusable({ LD_LIBRARY_PATH = folder }, "plug-in cannot be loaded", path)
  end)

  if cuda.is_present then
    it("if every card is hidden", function()
      assert_unusable({ CUDA_VISIBLE_DEVICES = "" }, "finds no GPU", "CUDA_VISIBLE_DEVICES")
    end)
  elseif lfs.attributes(BUILD .. "/" .. PLUGIN) then
    it("by the real plug-in on a machine with no usable card", function()
      assert_unusable({}, "NVIDIA driver")
    end)
  end

  if cuda.is_shim then
    it("if there is no driver", function()
      assert_unusable({ STRIATE_SHIM_DRIVER = "0" }, "no NVIDIA driver", "'cpu'")
    end)

    it("if the driver is too old", function()
      local environment = { STRIATE_SHIM_DRIVER = "12040" }
      assert_unusable(environment, "driver is too old", "runs CUDA 12.4", "with CUDA 13")
    end)

    it("if the card is too old", function()
      assert_unusable({ STRIATE_SHIM_CAPABILITY = "61" }, "too old", "capability 6.1", "needs 7.5")
    end)
  end
end)
