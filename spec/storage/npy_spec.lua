local lfs = require "lfs"
local st = require "striate"
local support = require "spec.support"

local assert_identical, assert_refused = support.assert_identical, support.assert_refused

local folder = support.temporary_folder()
local path = folder .. "/array.npy"

local function from_hex(text)
  return (text:gsub("%x%x", function(pair)
    return string.char(tonumber(pair, 16))
  end))
end

---A file's bytes; `version` 2 and later have four bytes of length.
local function npy(dictionary, data, version)
  local length = string.char(#dictionary % 256, math.floor(#dictionary / 256))
  return "\147NUMPY"
    .. string.char(version or 1, 0)
    .. length
    .. (version and "\0\0" or "")
    .. dictionary
    .. data
end

local function dictionary(descr, shape, order)
  return ("{'descr': %s, 'fortran_order': %s, 'shape': %s, }\n"):format(
    descr,
    order or "False",
    shape
  )
end

local function load_bytes(bytes)
  return st.load(support.write_file(path, bytes))
end

local function assert_unreadable(bytes, ...)
  support.write_file(path, bytes)
  assert_refused(function()
    st.load(path)
  end, path, ...)
end

-- Each type's items in big-endian hexadecimal, and their values.
local ITEMS = {
  b1 = { ["00"] = 0, ["01"] = 1 },
  i1 = { ["80"] = -128, ["7f"] = 127 },
  u1 = { ["ff"] = 255 },
  i2 = { ["fffe"] = -2, ["0102"] = 258 },
  u2 = { ["fffe"] = 65534 },
  i4 = { ["fffffffe"] = -2, ["00010203"] = 66051 },
  u4 = { ["ff000000"] = 255 * 2 ^ 24 },
  i8 = { ["fffffffffffffffe"] = -2, ["0000010000000000"] = 2 ^ 40 },
  u8 = { ["8000000000000000"] = 2 ^ 63 },
  f2 = { ["be00"] = -1.5, ["7bff"] = 65504, ["0001"] = 2 ^ -24, ["fc00"] = -math.huge },
  f4 = { ["bfc00000"] = -1.5, ["00000001"] = 2 ^ -149 },
  f8 = { ["bff8000000000000"] = -1.5, ["7ff0000000000000"] = math.huge },
}

describe(".npy files", function()
  it("are written as NumPy writes them", function()
    st.save(path, st.tensor { 1, -2 })
    local text = "{'descr': '<f4', 'fortran_order': False, 'shape': (2,), }"
    local padded = text .. (" "):rep(117 - #text) .. "\n"
    assert.equal(npy(padded, from_hex "0000803f000000c0"), support.read_file(path))
  end)

  for _, device in ipairs(st.devices()) do
    it("bring back any tensor or view from " .. device, function()
      local values = st.randn({ 3, 4, 5 }, 1):to(device)
      local empty, single = values:narrow(2, 1, 0), values[1][1]:select(1, 1)
      for _, tensor in ipairs { values, values:transpose(), empty, single } do
        st.save(path, tensor)
        assert.is_true(st.load(path):equal(tensor))
      end
    end)
  end

  it("load every real type in both byte orders", function()
    local warnings = support.warnings(function()
      for type, items in pairs(ITEMS) do
        for hex, value in pairs(items) do
          for order, item in pairs { [">"] = from_hex(hex), ["<"] = from_hex(hex):reverse() } do
            local header = dictionary(("'%s%s'"):format(order, type), "(40000,)")
            assert.is_true(load_bytes(npy(header, item:rep(40000))):eq(value):all(), header)
          end
        end
      end
    end)
    assert.equal("", warnings)
  end)

  it("load column-major arrays", function()
    local loaded = load_bytes(npy(dictionary("'|u1'", "(2, 1, 3)", "True"), "\1\2\3\4\5\6"))
    assert_identical(loaded, { { { 1, 3, 5 } }, { { 2, 4, 6 } } })
  end)

  it("load later versions, and the headers of other writers", function()
    assert_identical(load_bytes(npy(dictionary("'|u1'", "(1L, 1L)"), "\9", 2)), { { 9 } })
    local terse = '{"shape":(2,),"fortran_order":False,"descr":"u1"}'
    assert_identical(load_bytes(npy(terse, "\8\9", 3)), { 8, 9 })
  end)

  it("warn of values that float32 cannot hold", function()
    local warning = support.warnings(function()
      load_bytes(npy(dictionary("'>f8'", "(2,)"), from_hex "7e000000000000007ff0000000000000"))
    end)
    support.assert_mentions(warning, path, "1 became infinite")
  end)

  it("are refused if they hold no real numbers", function()
    assert_unreadable(npy(dictionary("'<c8'", "(1,)"), "12345678"), "complex numbers")
    assert_unreadable(npy(dictionary("'|O'", "(1,)"), "12345678"), "Python objects")
    assert_unreadable(npy(dictionary("'<U2'", "(1,)"), "12345678"), "text")
    assert_unreadable(npy(dictionary("[('a', '<f8')]", "(1,)"), "12345678"), "records")
  end)

  it("are refused if damaged, or cut at any length", function()
    local whole = npy(dictionary("'<i2'", "(2,)"), "1234")
    for length = 0, #whole - 1 do
      assert_unreadable(whole:sub(1, length), length < 8 and "does not start" or "truncated")
    end
    assert_unreadable(npy(dictionary("'<f3'", "(1,)"), "123"), "no valid type")
    assert_unreadable(npy(dictionary("'|u1'", "(-1,)"), "1"), "no valid shape")
    assert_unreadable(npy(dictionary("'|u1'", "(1,)", "Maybe"), "1"), "no valid array order")
    assert_unreadable(npy(dictionary("'|u1'", "(99999999999999999999, 9)"), "1"), "truncated")
    assert_unreadable(npy(dictionary("'|u1'", "(1,1,1,1,1,1,1,1,1)"), "1"), "8 dimensions")
    assert_unreadable(npy(dictionary("'|u1'", "(1,)"), "1", 4), "version 4")
  end)
end)

describe("st.save and st.load", function()
  it("say which extensions work", function()
    assert_refused(function()
      st.save(folder .. "/a.xlsx", st.zeros(1))
    end, "a.xlsx", ".npy or .csv for a tensor", ".npz or .mat", ".striate for a model")
    assert_refused(function()
      st.save(path, { 1, 2 })
    end, "would hold a tensor, not a table")
    assert_refused(function()
      st.save(st.zeros(1), path)
    end, "a path first")
  end)

  it("name a missing file or folder", function()
    assert_refused(function()
      st.load(folder .. "/100%s.NPY")
    end, "100%s.NPY", "No such file")
    assert_refused(function()
      st.save(folder .. "/nowhere/a.npy", st.zeros(1))
    end, "nowhere/' does not exist")
  end)

  it("keep a replaced file's permissions and the links to it", function()
    local link = folder .. "/link.npy"
    st.save(path, st.zeros(1))
    support.run { program = "chmod", "600", path }
    assert(lfs.link(path, link, true))
    st.save(link, st.ones(1))
    assert_identical(st.load(path), { 1 })
    assert.equal("rw-------", lfs.attributes(path, "permissions"))
  end)

  it("leave the old file whole, and no other, when there is no room", function()
    local own_folder = support.temporary_folder()
    st.save(own_folder .. "/a.npy", st.ones(2))
    local result = support.run {
      program = "sh",
      "-c",
      [[trap '' XFSZ; ulimit -f 8; exec "$0" -e 'st.save("a.npy", st.zeros(1e5))']],
      support.striate,
      folder = own_folder,
    }
    support.assert_mentions(result.errors, "cannot write 'a.npy': File too large")
    assert_identical(st.load(own_folder .. "/a.npy"), { 1, 1 })
    assert.equal("a.npy\n", support.run({ program = "ls", "-A", own_folder }).output)
  end)
end)
