local st = require "striate"
local support = require "spec.support"

local folder = support.temporary_folder()
local path = folder .. "/damaged.mat"
local values = { names = { "cat", "Größe" }, x = st.randn({ 30, 30 }, 1) }

---Loads the file with one bit changed, at every `step`th byte after its header.
local function for_each_change(options, step, check)
  st.save(path, values, options)
  local bytes, refusals = support.read_file(path), 0
  local file = assert(io.open(path, "r+b"))
  file:setvbuf "no"
  local function put(place, byte)
    file:seek("set", place - 1)
    file:write(string.char(byte))
  end
  support.warnings(function()
    for place = 129, #bytes, step do
      put(place, bit.bxor(bytes:byte(place), 2 ^ (place % 8)))
      local succeeded, result = pcall(st.load, path)
      if succeeded then
        check(result)
      else
        support.assert_mentions(result, "cannot read", path)
        refusals = refusals + 1
      end
      put(place, bytes:byte(place))
    end
  end)
  file:close()
  assert.is_true(refusals > 0)
end

describe("a .mat with a changed bit", function()
  it("never gives other values, if it is compressed", function()
    for_each_change({ compress = true }, 3, function(loaded)
      for name, value in pairs(loaded) do
        if name == "x" then
          support.assert_identical(value, values.x)
        else
          assert.same(values[name], value)
        end
      end
    end)
  end)

  it("loads or is refused, if it is not", function()
    for_each_change({}, 3, assert)
  end)

  it("loads or is refused, in version 7.3 #slow", function()
    for_each_change({ version = "7.3" }, 53, assert)
  end)
end)

describe("values that a float or a list of numbers would change", function()
  it("are counted in a warning, if they are whole", function()
    local sheet = support.write_file(folder .. "/a.csv", "20240101,16777216\n1.23456789e9,0.1\n")
    local header = "{'descr': '<i4', 'fortran_order': False, 'shape': (2,)}"
    local array = "\147NUMPY\1\0" .. string.char(#header, 0) .. header .. "\1\0\0\1\2\0\0\1"
    for _, file in ipairs { sheet, support.write_file(folder .. "/a.npy", array) } do
      local warning = support.warnings(function()
        st.load(file)
      end)
      support.assert_mentions(warning, file, "; 1 became", "rounded")
    end
  end)

  it("stay text in a column", function()
    local sheet = support.write_file(folder .. "/a.csv", "id\n9007199254740993\n")
    assert.same({ id = { "9007199254740993" } }, st.load(sheet, { as = "columns" }))
  end)
end)

describe("a row of empty cells between tabs", function()
  it("is missing, so that the later rows keep their places", function()
    local sheet = support.write_file(folder .. "/a.csv", "1\t2\n\t\n3\t4\n")
    assert.same({ 3, 2 }, st.load(sheet, { missing = true }):shape())
    support.assert_refused(function()
      st.load(sheet)
    end, "line 2", "missing = true")
  end)
end)
