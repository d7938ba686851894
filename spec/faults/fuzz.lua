---The Lua side of scripts/fuzz. It writes the seeds of FUZZ_TARGET to FUZZ_FOLDER, and gives the
---function that tries one input: that must load, or be refused at the caller's line by its name.
package.path = "lua/?.lua;lua/?/init.lua;build/lua/?.lua;" .. package.path

local ffi = require "ffi"
rawset(ffi, "load", function()
  return ffi.C -- where the instrumented parsers come before the library's
end)

local archive = require "striate.storage.archive"
local errors = require "striate.errors"
local files = require "spec.support.files"
local json = require "striate.storage.json"
local st = require "striate"

ffi.cdef "unsigned long crc32(unsigned long before, const char *bytes, unsigned count);"

local folder, name = os.getenv "FUZZ_FOLDER", os.getenv "FUZZ_TARGET"

rawset(errors, "warn", function() end)

local function load(path, options)
  local loaded, message = pcall(st.load, path, options)
  if not loaded and not (message:find(path, 1, true) and message:find "^spec/faults/fuzz.lua:") then
    error("not a refusal: " .. message)
  end
  return loaded and message
end

local function load_bytes(extension, bytes, options)
  return load(files.write_file(folder .. "/input" .. extension, bytes), options)
end

local function saved(extension, value, options)
  st.save(folder .. "/seed" .. extension, value, options)
  return files.read_file(folder .. "/seed" .. extension)
end

local function fixture(file)
  return files.read_file("spec/fixtures/exchange/" .. file)
end

local function npy(type, order, shape, values)
  local header = ("{'descr': '%s', 'fortran_order': %s, 'shape': %s}"):format(type, order, shape)
  return "\147NUMPY\1\0" .. string.char(#header, 0) .. header .. values
end

local ARRAYS = {
  npy("<f4", "False", "(2, 3)", ("\1"):rep(24)),
  npy(">i8", "True", "(1, 2, 2)", ("\127"):rep(32)),
  npy("<f2", "False", "()", "\0\60"),
  npy("<f16", "False", "(1L,)", ("\64"):rep(16)),
  npy(">U2", "False", "(2,)", ("\0\0\0a"):rep(4)),
  npy("|S3", "False", "(1, 2)", "abcde\0"),
}
local VALUES =
  { x = st.ones(2, 3), names = { "a", "猫" }, labels = { 1, 2 }, seed = 1, note = "é" }

---A stored zip of one entry with the right checksum, so that changes reach the parser behind it.
local function zip_of(bytes)
  local function word(number)
    return ffi.string(ffi.new("uint32_t[1]", number), 4)
  end
  local facts = "\20" .. ("\0"):rep(9) .. word(ffi.C.crc32(0, bytes, #bytes))
  facts = facts .. word(#bytes):rep(2) .. word(5)
  local entry = "PK\3\4" .. facts .. "x.npy" .. bytes
  local listed = "PK\1\2\20\0" .. facts .. ("\0"):rep(14) .. "x.npy"
  return entry .. listed .. "PK\5\6\0\0\0\0\1\0\1\0" .. word(#listed) .. word(#entry) .. "\0\0"
end

local function small_models()
  local images = st.rand({ 8, 16, 16 }, 1)
  local front = { st.S1 { size = 3 }, st.C1 { size = 4, stride = 4, scales = 1 } }
  local dictionary = { st.S2 { templates = 2, size = 2 }, st.C2 {} }
  local manifold = { st.ICA { weights = st.randn({ 2, 1, 3, 3 }, 1) }, st.Population {} }
  local lle = st.LLE { dims = 2, neighbors = 3 }
  return {
    st.model { st.Pyramid { size = false, levels = 2 }, front[1], front[2], unpack(dictionary) },
    st.model { st.Branch { manifold, front }, st.Standardize {}, st.PCA { dims = 3 }, lle },
  },
    images
end

local targets = {}

function targets.npy()
  return ARRAYS,
    function(bytes)
      load_bytes(".npy", bytes)
      load_bytes(".npz", zip_of(bytes))
    end
end

function targets.npz()
  local seeds = { fixture "numpy.npz", saved(".npz", VALUES, { compress = true }) }
  return seeds, function(bytes)
    load_bytes(".npz", bytes)
  end
end

---Versions 4 and 7.3 are matio's to read.
function targets.mat()
  local seeds = { fixture "scipy.mat", fixture "octave.mat", saved(".mat", VALUES) }
  local header = seeds[3]:sub(1, 124)
  for i, seed in ipairs(seeds) do
    seeds[i] = seed:sub(129)
  end
  return seeds,
    function(bytes)
      load_bytes(".mat", header .. (#bytes % 16 == 1 and "\1\0MI" or "\0\1IM") .. bytes)
    end
end

function targets.csv()
  local seeds = {
    "1.5,-2\r\n0.25,3e2\n",
    'sep=;\n"";"a"\n"x""y";1,5\nTotal;NA\n',
    "\255\254" .. ("n\tx\n\tInf\n"):gsub(".", "%0\0"),
    saved(".csv", { names = { "=a", "é" }, x = st.ones(2, 2) }),
  }
  return seeds,
    function(bytes)
      load_bytes(".csv", bytes)
      load_bytes(".csv", bytes, { as = "columns", missing = true })
    end
end

---The input is model.json, beside the arrays of all seeds. Whatever loads must also save.
function targets.striate()
  local seeds, entries, path = {}, { { name = "model.json" } }, folder .. "/input.striate"
  local models, images = small_models()
  for i, model in ipairs(models) do
    st.save(path, model:fit(images, { check = false }))
    archive.read(path, function(reader)
      local text = reader.text("model.json"):gsub('"(layers/[^"]*)"', function(entry)
        table.insert(entries, { name = tostring(#entries), content = reader.tensor(entry) })
        return json.encode(entries[#entries].name)
      end)
      seeds[i] = text:gsub("%s%s+", "")
    end)
  end
  return seeds,
    function(bytes)
      entries[1].content = bytes:find "^%Z" and bytes or " "
      archive.save(path, entries)
      local model = load(path)
      os.remove(path)
      if model then
        st.save(path, model)
        os.remove(path)
      end
    end
end

local seeds, try = assert(targets[name], "there is no such target")()
for i, seed in ipairs(seeds) do
  files.write_file(("%s/corpus/seed-%d"):format(folder, i), seed)
end
return try
