local st = require "striate"
local support = require "spec.support"

local assert_identical, assert_refused = support.assert_identical, support.assert_refused

local FIXTURES = "spec/fixtures/exchange/"
local NAMES = { "cat", "Größe", "猫", "" }

local folder = support.temporary_folder()

local function cube()
  local i, j, k = st.arange(1, 2), st.arange(1, 3), st.arange(1, 4)
  return 100 * i:reshape(2, 1, 1) + 10 * j:reshape(1, 3, 1) + k
end

local function load_noisily(path)
  local values
  local warnings = support.warnings(function()
    values = st.load(path)
  end)
  return values, warnings
end

local function assert_unreadable(path, ...)
  assert_refused(function()
    st.load(path)
  end, path, ...)
end

describe("the files of other programs", function()
  local IN_NUMPY = { "'objects' holds Python objects", "'records' holds records" }
  local IN_MATLAB = { "'settings' holds a struct", "'thin' holds a sparse matrix" }

  for name, left_out in pairs {
    ["numpy.npz"] = IN_NUMPY,
    ["numpy_compressed.npz"] = IN_NUMPY,
    ["scipy.mat"] = IN_MATLAB,
    ["octave.mat"] = IN_MATLAB,
  } do
    it("load from " .. name .. ", with a warning for each variable that cannot", function()
      local values, warnings = load_noisily(FIXTURES .. name)
      assert_identical(values.cube, cube())
      assert_identical(values.cube:reshape(-1), cube():reshape(-1))
      assert_identical(values.small, { { -128, 127 } })
      assert_identical(values.wide, { { 2 ^ 40, 1 } })
      assert_identical(values.mask, { { 1, 0 } })
      assert.are.same({ NAMES, "naïve" }, { values.names, values.title })
      assert.is_nil(values.waves)
      support.assert_mentions(warnings, name, "'waves' holds complex numbers", unpack(left_out))
    end)
  end

  it("may have any order of bytes or values, and any kind of text", function()
    local values = load_noisily(FIXTURES .. "numpy.npz")
    assert_identical(values.fortran, cube())
    assert.are.same({ NAMES, { "a", "bc" } }, { values.swapped, values.ascii })
    assert.are.same({ "cat", "Größe", "猫" }, load_noisily(FIXTURES .. "scipy.mat").padded)
    assert_identical(st.load(FIXTURES .. "octave_v4.mat").matrix, cube():max(3) - 3)
  end)

  it("name a MATLAB object, such as a string array", function()
    local path = folder .. "/object.mat"
    st.save(path, { x = st.ones(1, 1) })
    local object = "\14\0\0\0\64\0\0\0\6\0\0\0\8\0\0\0\17\0\0\0\0\0\0\0\1\0\0\0\6\0\0\0labels\0\0"
      .. "\1\0\4\0MCOS\1\0\0\0\6\0\0\0string\0\0\14\0\0\0\0\0\0\0"
    local bytes = support.read_file(path)
    support.write_file(path, bytes:sub(1, 128) .. object .. bytes:sub(129))
    local values, warnings = load_noisily(path)
    assert_identical(values.x, { { 1 } })
    support.assert_mentions(warnings, "'labels' holds an object")
    support.write_file(path, bytes:sub(1, 128) .. object)
    assert_unreadable(path, "'labels' holds an object")
  end)
end)

for kind, format in pairs {
  [".npz"] = { ".npz", {} },
  ["compressed .npz"] = { ".npz", { compress = true } },
  [".mat"] = { ".mat", {} },
  ["compressed .mat"] = { ".mat", { compress = true } },
  [".mat of version 7.3"] = { ".mat", { version = "7.3" } },
} do
  describe("a " .. kind, function()
    local extension, options = unpack(format)
    local path = folder .. "/values" .. extension

    it("gives back lists, numbers and strings exactly", function()
      local values = {
        names = { "=1+1", 'a "b"\n', "😀", " ", unpack(NAMES) },
        labels = { 20240101, 0.1, -math.huge },
        one = { "a" },
        none = {},
        score = 1 / 3,
        title = "naïve",
      }
      st.save(path, values, options)
      assert.are.same(values, st.load(path))
    end)

    it("gives back tensors of any shape and layout, from any device", function()
      for _, device in ipairs(st.devices()) do
        local values = {
          deep = st.randn({ 2, 3, 1, 4, 2, 1, 2, 3 }, 1):to(device),
          view = st.randn({ 37, 50, 21 }, 2):to(device):transpose():narrow(2, 2, 19),
          lone = st.ones(1, 1),
        }
        st.save(path, values, options)
        for name, tensor in pairs(values) do
          assert_identical(st.load(path)[name], tensor)
        end
      end
      st.save(path, { none = st.zeros(0, 3) }, options)
      assert.are.same({ 0, 3 }, st.load(path).none:shape())
    end)

    it("is refused if it is cut short", function()
      st.save(path, { a = st.randn({ 9, 9 }, 1), names = NAMES }, options)
      local bytes = support.read_file(path)
      for length = 0, #bytes - 1, math.floor(#bytes / 23) do
        support.write_file(path, bytes:sub(1, length))
        assert_unreadable(path)
      end
    end)

    it("leaves the old file whole, and no other, when there is no room", function()
      local own_folder, name = support.temporary_folder(), "a" .. extension
      st.save(own_folder .. "/" .. name, { x = 1 })
      local code = ("st.save(%q, { x = st.randn(1e5) }, { compress = %s, version = %s })"):format(
        name,
        options.compress,
        options.version and "'7.3'"
      )
      local limited = [[trap '' XFSZ; ulimit -f 32; exec "$0" -e "$1"]]
      local result =
        support.run { program = "sh", "-c", limited, support.striate, code, folder = own_folder }
      assert.are.equal(1, result.status)
      assert.matches("^[^\n]*cannot write 'a....': File too large\n$", result.errors)
      assert.are.same({ x = 1 }, st.load(own_folder .. "/" .. name))
      assert.equal(name .. "\n", support.run({ program = "ls", "-A", own_folder }).output)
    end)
  end)
end

describe("a table of named values", function()
  local function assert_unsaved(name, values, ...)
    assert_refused(function()
      st.save(folder .. "/" .. name, values)
    end, ...)
    assert.is_nil(io.open(folder .. "/" .. name))
  end

  it("is refused by the name of what cannot be saved", function()
    assert_unsaved("no.npz", st.ones(2), "a table of named values, not a tensor", "{ x = tensor }")
    assert_unsaved("no.npz", { st.ones(2) }, "a table of named values")
    assert_unsaved("no.npz", { nested = { { 1 } } }, "'nested' must be a tensor")
    assert_unsaved("no.npz", { mixed = { 1, "a" } }, "'mixed'", "mix text and numbers")
    assert_unsaved("no.mat", { names = { "Gr\246\223e" } }, "'names'", "not UTF-8")
    assert_unsaved("no.mat", { ["2nd"] = 1 }, "MATLAB cannot name a variable '2nd'")
  end)

  it("is compressed, or of version 7.3, on request", function()
    local values = { zeros = st.zeros(1e5) }
    for _, name in ipairs { "/small.npz", "/small.mat" } do
      st.save(folder .. name, values, { compress = true })
      assert.is_true(#support.read_file(folder .. name) < 4000)
    end
    st.save(folder .. "/new.mat", values, { version = "7.3" })
    assert.are.equal("\137HDF", support.read_file(folder .. "/new.mat"):sub(513, 516))
    assert.are.same({ 1, 1e5 }, st.load(folder .. "/new.mat").zeros:shape())
  end)

  it("is refused if a value in a .npz has changed", function()
    local path = folder .. "/changed.npz"
    st.save(path, { names = { "zz" } })
    support.write_file(path, (support.read_file(path):gsub("z%z%z%zz", "y\0\0\0z")))
    assert_unreadable(path, "variable 'names'", "damaged")
  end)

  it("says how to save from Octave, whose own format is text", function()
    local text = "# Created by Octave\n# name: x\n# type: scalar\n1\n"
    assert_unreadable(support.write_file(folder .. "/text.mat", text), "save -v7")
  end)

  it("loads matio only for a .mat", function()
    local code = [[
      local function has_matio()
        return io.open("/proc/self/maps"):read("*a"):find "libmatio" ~= nil
      end
      st.save("a.npz", { x = 1 }) print(has_matio())
      st.save("a.mat", { x = 1 }) print(has_matio())]]
    assert.are.equal("false\ntrue\n", support.run({ "-e", code, folder = folder }).output)
  end)
end)
