local ffi = require "ffi"
local lfs = require "lfs"
local samples = require "spec.dataset.samples"
local st = require "striate"
local support = require "spec.support"

local assert_refused, contents, folder_of =
  support.assert_refused, samples.contents, samples.folder_of

ffi.cdef "int chmod(const char *path, unsigned mode); unsigned geteuid(void);"

local COMPOSED, DECOMPOSED = "caf\195\169", "cafe\204\129"

local function link(root, links)
  for name, target in pairs(links) do
    assert(lfs.link(target, root .. "/" .. name, true))
  end
end

describe("a folder as people keep it", function()
  it("may hold litter, and notes that start as images do", function()
    local root = folder_of { "c/a.png", "__MACOSX/c/a.png", "c/@eaDir/a.png", "c/Thumbs.db" }
    support.write_file(root .. "/.DS_Store", "\0\0\0\1Bud1")
    support.write_file(root .. "/times.tsv", "P5\t31\t28\n")
    support.write_file(root .. "/README", "P2 was tired")
    support.write_file(root .. "/c/weights", "BMI of each participant")
    support.write_file(root .. "/c/b", "P5 1 1 255\n\7")
    assert.same({ 1, 7 }, contents(st.dataset.folder(root)))
  end)

  it("has its links followed, but not round in a loop or out to its neighbours", function()
    local outer = folder_of { "root/a/1.png", "root/b/2.png", "far/3.png", "other/4.png" }
    local root = outer .. "/root"
    link(root, { c = "../far", ["a/up"] = "../..", ["a/b"] = "../b", ["b/a"] = "../a" })
    link(root, { ["c/back"] = root, ["c/4.png"] = "../other/4.png", d = "c" })
    assert.same(
      { "a/1.png", "b/2.png", "c/3.png", "c/4.png", "d/3.png", "d/4.png" },
      st.dataset.folder(root).names
    )
  end)

  it("has a link that leads nowhere reported", function()
    local root = folder_of { "a.png" }
    link(root, { cats = "/absent/cats", ["b.png"] = "b.png" })
    local warnings = support.warnings(function()
      assert_refused(function()
        st.dataset.folder(root):cache()
      end, "b.png")
    end)
    support.assert_mentions(warnings, "cats', which leads nowhere")
  end)

  it("is refused if a part of it cannot be read, unless that may be skipped", function()
    local root = folder_of { "a/1.png", "b/deep/2.png" }
    local script = "print(st.dataset.folder('.', { on_error = 'skip' }).skipped[1].name)"
    local command = { folder = root, "-e", script .. "st.dataset.folder '.'" }
    if ffi.C.geteuid() == 0 then -- who may otherwise read anything
      command.program = "setpriv"
      table.insert(command, 1, support.striate)
      table.insert(command, 1, "--bounding-set=-dac_override,-dac_read_search")
    end
    ffi.C.chmod(root .. "/b", tonumber("400", 8))
    local result = support.run(command)
    ffi.C.chmod(root .. "/b", tonumber("700", 8))
    assert.same({ 1, "b/\n" }, { result.status, result.output }, result.errors)
    support.assert_mentions(result.errors, "cannot read the folder './b': Permission denied")
  end)

  it("may spell an accent or a name's case in two ways", function()
    local root = folder_of {
      COMPOSED .. "/" .. DECOMPOSED .. "_left.png",
      DECOMPOSED .. "/" .. COMPOSED .. "_right.png",
      DECOMPOSED .. "/Été_L.png",
      DECOMPOSED .. "/éTÉ_R.png",
      DECOMPOSED .. "/\255_L.png",
      DECOMPOSED .. "/\255_R.png",
    }
    local data = st.dataset.stereo(root)
    assert.same({ 3, 4, 5, 6, 1, 2 }, contents(data))
    assert.same({ DECOMPOSED, DECOMPOSED, DECOMPOSED }, data.labels)

    root = folder_of { DECOMPOSED .. ".png" }
    local list = support.write_file(root .. "/list.csv", COMPOSED .. ".png\n")
    assert.same({ 1 }, contents(st.dataset.csv(list)))
  end)
end)

describe("on_error = 'skip'", function()
  local function skipping(open, ...)
    local arguments, count, data = { ... }, select("#", ...), nil
    arguments[count + 1] = { on_error = "skip" }
    local warnings = support.warnings(function()
      data = open(unpack(arguments, 1, count + 1))
    end)
    local names = {}
    for i, item in ipairs(data.skipped) do
      support.assert_mentions(warnings, item.reason)
      names[i] = item.name
    end
    return data, names
  end

  local root = folder_of { "a/1.png", "a/2.png", "b/3.png", "c/4.png", "c/5.png" }
  local jpeg = support.read_file "spec/fixtures/images/squares.jpg"
  support.write_file(root .. "/a/1.png", jpeg:sub(1, -12))
  support.write_file(root .. "/c/4.png", "")

  it("keeps a folder's images, names and labels aligned", function()
    local data, skipped = skipping(st.dataset.folder, root)
    assert.same({ "a/1.png", "c/4.png" }, skipped)
    assert.same({ "a/2.png", "b/3.png", "c/5.png" }, data.names)
    assert.same({ { 2, 3, 5 }, { "a", "b", "c" } }, { contents(data), data.labels })
    assert.equal(data.skipped, data:mono():cache().skipped)
  end)

  it("leaves out the rows of a list whose files are absent or damaged", function()
    local list = support.write_file(root .. "/list.csv", "a/9.png,7\nb/3.png,8\nc/4.png,9\n")
    local data, skipped = skipping(st.dataset.csv, list)
    assert.same(
      { { 3 }, { 8 }, { "a/9.png", "c/4.png" } },
      { contents(data), data.labels, skipped }
    )
    data = skipping(st.dataset.files, { root, root .. "/c/5.png" }, st.tensor { 1, 2 })
    assert.same({ { 5 }, { 2 } }, { contents(data), data.labels })
  end)

  it("leaves out a whole pair for one eye that is absent, damaged or of another size", function()
    local pairs_root = folder_of { "1L.png", "2L.png", "3L.png", "4L.png", "4R.png" }
    support.write_file(pairs_root .. "/2R.png", "damaged")
    support.write_file(pairs_root .. "/3R.png", jpeg)
    local data, skipped = skipping(st.dataset.stereo, pairs_root)
    assert.same({ { 4, 5 }, { "1L.png", "2L.png", "3L.png" } }, { contents(data), skipped })
    support.assert_mentions(data.skipped[3].reason, "1 x 1 and 16 x 24")
  end)

  it("stops if nothing is left, or at a file that goes bad later", function()
    assert_refused(function()
      st.dataset.files({ root .. "/c/4.png" }, nil, { on_error = "skip" })
    end, "nothing is left", "4.png")
    local later = folder_of { "a.png" }
    local data = skipping(st.dataset.folder, later)
    support.write_file(later .. "/a.png", "")
    assert_refused(function()
      data:cache()
    end, "a.png")
  end)
end)

describe("pairs side by side", function()
  local root = support.temporary_folder()
  local even = support.write_file(root .. "/c/even.pgm", "P5 4 2 255\n\1\2\3\4\5\6\7\8")
  local odd = support.write_file(root .. "/c/odd.pgm", "P5 3 1 255\n\1\2\3")

  it("are cut in two, either way round", function()
    local data = st.dataset.files({ even }, nil, { side_by_side = true })
    for _, form in ipairs { data, data:select { 1 }:cache() } do
      local left, right = form:get(1)
      support.assert_close(left * 255, { { 1, 2 }, { 5, 6 } }, 1e-5)
      support.assert_close(right * 255, { { 3, 4 }, { 7, 8 } }, 1e-5)
    end
    data = st.dataset.files({ even }, nil, { side_by_side = "crossed", gap = 2 })
    assert.same({ { 4, 1 }, { 4 } }, { contents(data:cache()), contents(data:mono()) })
  end)

  it("need a gap if their width is odd", function()
    assert_refused(function()
      st.dataset.stereo(root, { side_by_side = true }):cache()
    end, "3 columns of '" .. odd, "gap")
    local data = st.dataset.stereo(root, { side_by_side = true, gap = "auto" })
    assert.same({ { 1, 3, 1, 3 }, { "c", "c" } }, { contents(data), data.labels })
  end)

  it("are not made of two files, and nothing else has a gap", function()
    assert_refused(function()
      st.dataset.files({ { even, even } }, nil, { side_by_side = true })
    end, "one file for each pair")
    assert_refused(function()
      st.dataset.files({ even }, nil, { gap = 2 })
    end, "gap goes with side_by_side")
  end)
end)
