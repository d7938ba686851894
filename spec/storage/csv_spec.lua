local ffi = require "ffi"
local st = require "striate"
local support = require "spec.support"

local assert_identical, assert_refused = support.assert_identical, support.assert_refused

local folder = support.temporary_folder()
local path = folder .. "/sheet.csv"

local function load(text, options)
  return st.load(support.write_file(path, text), options)
end

local function assert_unreadable(text, ...)
  assert_refused(function()
    st.load(support.write_file(path, text))
  end, "sheet.csv", ...)
end

describe("a tensor as CSV", function()
  it("is plain rows, with short numbers where those are exact", function()
    st.save(path, st.tensor { { 0.1, -2, 1e-20 }, { 0 / 0, 1 / 0, 1234.5 } })
    assert.are.equal("0.1,-2,9.99999968e-21\nNaN,Inf,1234.5\n", support.read_file(path))
    st.save(path, st.tensor { 1, 2 })
    assert_identical(st.load(path), { { 1 }, { 2 } })
  end)

  it("keeps every bit of floats of all sizes", function()
    local bits, count = ffi.new "union { uint32_t whole; float real; }", 40000
    local list = { 2 ^ -149, 3.4028234663852886e38, 7.038531e-26, -math.huge }
    for i = #list + 1, count do
      bits.whole = i * 53473 + i % 2 * 2 ^ 31
      list[i] = bits.real
    end
    local tensor = st.cat({ st.tensor(list), st.randn({ count }, 1) * 100 }, 1):reshape(-1, 100)
    st.save(path, tensor)
    assert_identical(st.load(path), tensor)
  end)

  it("does not depend on the locale", function()
    local definition = support.write_file(
      folder .. "/comma.def",
      'LC_NUMERIC\ndecimal_point ","\nthousands_sep "."\ngrouping 3\nEND LC_NUMERIC\n'
    )
    local characters = "<code_set_name> PLAIN\nCHARMAP\n<U002C> \\x2c\n<U002E> \\x2e\nEND CHARMAP\n"
    local map = support.write_file(folder .. "/plain.map", characters)
    support.run { program = "localedef", "-c", "-f", map, "-i", definition, folder .. "/comma" }
    local code = [[
      st.save("a.striate", st.model { st.S1 { phase = 0.5 } })
      assert(os.setlocale("comma", "numeric"))
      assert(st.load("a.striate"):layer("S1").phase == 0.5)
      st.save("a.csv", st.tensor { { 0.5, 1234.25 } })
      print(io.open("a.csv"):read(), st.load("a.csv"):sum() * 4)]]
    local result = support.run { "-e", code, folder = folder, environment = { LOCPATH = folder } }
    assert.are.equal("0.5,1234.25\t4939\n", result.output, result.errors)
  end)

  it("must have one or two dimensions", function()
    assert_refused(function()
      st.save(path, st.zeros(2, 3, 4))
    end, "2 x 3 x 4", "reshape")
  end)
end)

describe("CSV as other programs save it", function()
  local CLEAN = "1.5,-2\n0.25,3e2\n"

  for form, text in pairs {
    ["a byte-order mark and CRLF"] = "\239\187\1911.5,-2\r\n0.25,3e2\r\n",
    ["CR and no last line end"] = "1.5,-2\r0.25,3e2",
    ["semicolons and decimal commas"] = "1,5;-2\n0,25;3,0E+02\n",
    ["semicolons and decimal points"] = "1.5;-2\n0.25;300\n",
    ["quoted decimal commas"] = '"1,5",-2\n"0,25",300\n',
    ["tabs"] = "1.5\t-2\n0.25\t300\n",
    ["a sep line"] = "sep=|\n1.5|-2\n0.25|300\n",
    ["little-endian UTF-16"] = "\255\254" .. CLEAN:gsub(".", "%0\0"),
    ["big-endian UTF-16"] = "\254\255" .. CLEAN:gsub(".", "\0%0"),
    ["Windows-1252"] = "Gr\246\223e,H\246he\n" .. CLEAN,
    ["quotes and spaces"] = '"1.5" , "-2"\n 0.25,\t+300 \n',
    ["a header of two lines"] = '"a,\nb",c\n' .. CLEAN,
    ["row names"] = "001.png,1.5,-2\n002.png,0.25,300\n",
    ["a header and two columns of names"] = "name,label,x,y\na,cat,1.5,-2\nb,dog,0.25,300\n",
    ["a header and text among the numbers"] = "x,note,y,label\n1.5,,-2,cat\n0.25,odd,300,dog\n",
    ["the index of pandas"] = ",0,1\n0,1.5,-2\n1,0.25,300\n",
    ["the row names of R"] = '"","V1","V2"\n"1",1.5,-2\n"2",0.25,300\n',
    ["blank rows and columns"] = ",,,,\n,1.5,-2,,\n\n,0.25,300,,\n,,,,\n\n",
  } do
    it("loads with " .. form, function()
      assert_identical(load(text), { { 1.5, -2 }, { 0.25, 300 } })
    end)
  end

  it("is refused with the line and the cause, where a number would be a guess", function()
    assert_unreadable("1,2\r\n\r\n3,x\r\n", "line 3, column 2: 'x' is not a number")
    assert_unreadable("1,2,x\n3,4,5\n", "line 1, column 3")
    assert_unreadable('"a\nb",c\n1,2\n3\n', "line 4 ends after column 1")
    assert_unreadable("1,2\n3,\n", "line 2", "missing = true")
    assert_unreadable(",2\n3,4\n", "line 1", "missing = true")
    assert_unreadable("1\n\n3\n", "line 2", "missing = true")
    assert_unreadable('1,"1,234"\n', "line 1", "decimal = ','")
    assert_unreadable("1;1.234\n", "line 1", "decimal = '.'")
    assert_unreadable("1,5;2\n1.234,5;2\n", "line 2", "'1.234,5'")
    assert_unreadable("5 mm,1\n6 mm,2\n", "line 1", "'5 mm'")
    assert_unreadable("1.5 2.5\n", "separator = ' '")
    assert_unreadable("0x10,1\n", "'0x10'")
    assert_unreadable("1,5\n3,05\n", "line 2", "decimal comma")
    assert_unreadable("Results\n1,2\n", "line 1", "skip = 1")
    assert_unreadable('1,2\n3,"4\n5,6\n', "line 2", "quote")
    assert_unreadable("PK\3\4\0\0", "save it as CSV")
    assert_unreadable(",\n\n", "it is empty")
    assert_unreadable("a,b\n", "no numbers")
  end)

  it("follows the options", function()
    assert_identical(load("1,5\n3,05\n", { separator = ";" }) * 20, { { 30 }, { 61 } })
    assert_identical(load("1;1.250\n", { decimal = "." }), { { 1, 1.25 } })
    assert_identical(load("Results\n1 2\n", { skip = 1, separator = " " }), { { 1, 2 } })
    assert_identical(load("7,8\n1,2\n", { header = true, row_names = 1 }), { { 2 } })
    local gaps = load("1,,NA\n2,3,4\n", { missing = true })
    assert_identical(gaps:eq(gaps), { { 1, 0, 0 }, { 1, 1, 1 } })
  end)

  it("warns of rows that may be a header or a total, and of numbers that are too large", function()
    local warnings = support.warnings(function()
      assert_identical(load "0,1\n1e39,2\n", { { 0, 1 }, { math.huge, 2 } })
      load "a,5\nTotal,5\n"
    end)
    support.assert_mentions(warnings, "header = true", "1 became infinite", "line 2, 'Total'")
  end)
end)

describe("named columns as CSV", function()
  it("keep text as text, in a spreadsheet and when loaded", function()
    local columns = {
      names = { "=1+1", "+a", "-a", "@a", "\ta", "'=a", "'tis", "007", "", ' "a",\r\n;b ', "猫" },
      ["=id"] = { 0.1, 1 / 3, 2 ^ 53, -1, 5, 6, 7, 8, 9, 10, 1e300 },
    }
    st.save(path, columns)
    assert.are.same(columns, st.load(path, { as = "columns" }))
    local text = support.read_file(path)
    assert.matches('^\239\187\191"names","\'=id"\n"\'=1%+1",0.1\n', text)
    assert.is_nil(text:find '\n"[=+@\t-]')
  end)

  it("put text first, so that the numbers load as a tensor", function()
    local features = st.randn({ 2, 2 }, 1)
    st.save(path, { features = features, names = { "1", "2" }, labels = { "a", "b" } })
    assert.matches('^"labels","names","features_1","features_2"\n', support.read_file(path))
    assert_identical(st.load(path), features)
  end)

  it("are written in the order asked for, and must be of one length", function()
    st.save(path, { a = { 1 }, b = st.ones(1), c = { 3 } }, { columns = { "b", "a" } })
    assert.are.equal('"b","a"\n1,1\n', support.read_file(path))
    assert_refused(function()
      st.save(path, { a = { 1 }, b = { 1, 2 } })
    end, "'a' has 1 rows and 'b' has 2")
  end)

  it("are read from Windows-1252, and keep codes as text", function()
    local columns = load("Gr\246\223e;code\n1,5;007\n", { as = "columns" })
    assert.are.same({ ["Größe"] = { 1.5 }, code = { "007" } }, columns)
  end)
end)
