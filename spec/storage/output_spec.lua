local lfs = require "lfs"
local output = require "striate.storage.output"
local st = require "striate"
local support = require "spec.support"

local function entries(folder)
  local names = {}
  for name in lfs.dir(folder) do
    names[#names + 1] = name ~= "." and name ~= ".." and name or nil
  end
  return names
end

describe("st.check_writable", function()
  it("accepts a new or an old file, and changes nothing", function()
    local folder = support.temporary_folder()
    support.write_file(folder .. "/old.npy", "kept")
    st.check_writable(folder .. "/old.npy")
    st.check_writable(folder .. "/new.npy")
    assert.same({ "old.npy" }, entries(folder))
    assert.equal("kept", support.read_file(folder .. "/old.npy"))
  end)

  it("names what is in the way", function()
    local folder = support.temporary_folder()
    support.write_file(folder .. "/file", "")
    for path, cause in pairs {
      [folder .. "/missing/x.npy"] = "does not exist",
      [folder .. "/file/x.npy"] = "Not a directory",
      [folder] = "Is a directory",
    } do
      support.assert_refused(function()
        st.check_writable(path)
      end, path, cause)
    end
  end)
end)

describe("output.write", function()
  it("keeps every byte", function()
    local path = support.temporary_folder() .. "/bytes"
    output.write(path, "a\0b\r\n\255")
    assert.equal("a\0b\r\n\255", support.read_file(path))
  end)
end)
