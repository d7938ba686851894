local archive = require "striate.storage.archive"
local ffi = require "ffi"
local st = require "striate"
local support = require "spec.support"

local assert_refused = support.assert_refused

local folder = support.temporary_folder()

local function word(number)
  return ffi.string(ffi.new("uint32_t[1]", number), 4)
end

local function saved(name, value, options)
  st.save(folder .. "/" .. name, value, options)
  return support.read_file(folder .. "/" .. name)
end

local function overwrite(bytes, place, part)
  return bytes:sub(1, place - 1) .. part .. bytes:sub(place + #part)
end

---The refusal must also be quick, and take no memory for what the file claims.
local function assert_unreadable(name, bytes, ...)
  local path = support.write_file(folder .. "/" .. name, bytes)
  local peak, began = st.memory().peak, os.clock()
  assert_refused(function()
    st.load(path)
  end, name, ...)
  assert.is_true(os.clock() - began < 2 and st.memory().peak < peak + 1e8)
end

local function npy(type, shape)
  local header = ("{'descr': '%s', 'fortran_order': False, 'shape': %s}"):format(type, shape)
  return "\147NUMPY\1\0" .. string.char(#header, 0) .. header
end

---Changes the size that the directory of a zip gives for its first entry.
local function claiming(zip, size)
  return overwrite(zip, zip:find "PK\1\2" + 24, word(size))
end

describe("sizes", function()
  it("are refused beyond the machine's memory #slow", function()
    if support.read_file("/proc/self/maps"):find "libasan" then
      return pending "AddressSanitizer's malloc keeps no count"
    end
    local kilobytes = 0
    for size in support.read_file("/proc/meminfo"):gmatch "[mp]Total:%s*(%d+)" do
      kilobytes = kilobytes + size
    end
    local Tensor = require "striate.tensor"
    local untouched = Tensor.empty { 100, math.floor(kilobytes * 1024 / 4 / 100 * 0.6) }
    assert_refused(function()
      Tensor.empty(untouched:shape())
    end, "out of host memory")
  end)

  it("in a header do not overflow", function()
    assert_unreadable("a.npy", npy("<f8", "(4294967296, 4294967296)"), "truncated")
    assert_unreadable("a.npy", npy("<f4", "(99999999999999999999999, 2)"), "truncated")
    assert_unreadable("a.npy", npy("<f4", "(0, 4294967296, 4294967296)"), "2^53")
  end)

  it("of a table are not made of one long row", function()
    assert_unreadable("a.csv", (","):rep(1e5) .. ("1\n"):rep(1e5), "far shorter than the longest")
    assert_unreadable("a.csv", ("\n"):rep(1e6), "it is empty")
  end)

  it("in a .mat must fit what it holds", function()
    local ROWS = 161 -- the place of the first variable's first size
    local cells, array = saved("a.mat", { x = { "a", "b" } }), saved("a.mat", { x = st.ones(2, 3) })
    assert_unreadable("a.mat", overwrite(cells, ROWS, word(2 ^ 30)), "'x'", "fewer cells")
    assert_unreadable("a.mat", overwrite(array, ROWS, word(2 ^ 30)), "'x'", "do not fit its shape")
    assert_unreadable("a.mat", overwrite(array, ROWS, word(1)), "'x'", "do not fit its shape")
    local empty = saved("a.mat", { x = "" })
    assert_unreadable("a.mat", overwrite(empty, ROWS, word(2 ^ 26)), "the limit is 65536")
    local version_4 = word(0) .. word(2 ^ 15):rep(2) .. word(0) .. word(2) .. "x\0"
    assert_unreadable("a.mat", version_4, "1032 times its size")
  end)
end)

describe("a compressed file", function()
  it("loads at the most that deflate can do", function()
    for _, name in ipairs { "a.npz", "a.mat" } do
      assert.is_true(#saved(name, { x = st.zeros(4e6) }, { compress = true }) < 16e6 / 1000)
      assert.equal(4e6, st.load(folder .. "/" .. name).x:count())
    end
  end)

  it("is refused if it claims more", function()
    local zip = saved("a.npz", { x = st.zeros(100) }, { compress = true })
    assert_unreadable("a.npz", claiming(zip, 2 ^ 31), "1032 times its size")
  end)

  it("may not have a vast description of a model", function()
    local path = folder .. "/a.striate"
    archive.save(path, { { name = "model.json", content = (" "):rep(1e5) } })
    assert_unreadable("a.striate", claiming(support.read_file(path), 2 ^ 25), "limit of 16 MB")
  end)
end)

describe("nesting", function()
  local path = folder .. "/deep.striate"

  local function branches(depth, width)
    local nested = st.Normalize {}
    for _ = 1, depth do
      nested = st.Branch { nested, width == 2 and nested or nil }
    end
    return nested
  end

  local function holding(notes)
    local learned = { mean = st.zeros(1), rounding = st.zeros(1), deviations = st.ones(1) }
    learned.notes = notes
    return st.model { st.Standardize({}):with { learned = learned } }
  end

  local function lists(depth)
    return depth == 0 and 1 or { lists(depth - 1) }
  end

  it("is saved and loaded up to its limits", function()
    st.save(path, st.model { branches(100) })
    support.assert_close(st.load(path):encode(st.tensor { { 3, 4 } }), { { 0.6, 0.8 } })
    st.save(path, holding(lists(499)))
    local inner, depth = st.load(path).layers[1].notes, 0
    while type(inner) == "table" do
      inner, depth = inner[1], depth + 1
    end
    assert.same({ 499, 1 }, { depth, inner })
  end)

  it("is refused beyond them", function()
    local deepest, largest = branches(100), branches(12, 2)
    assert_refused(function()
      st.Branch { deepest }
    end, "100 deep")
    assert_refused(function()
      st.Branch { largest, largest }
    end, "10000 layers")
    assert_refused(function()
      st.save(path, holding(lists(501)))
    end, "500 deep")
    assert_refused(function()
      st.tensor(lists(9))
    end, "8")
    archive.save(path, { { name = "model.json", content = ("["):rep(1e5) } })
    assert_unreadable("deep.striate", support.read_file(path), "too many nested")
  end)
end)
