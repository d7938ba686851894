---Arguments for random calls: ones that suit a parameter's name, and ones that suit nothing.
local ffi = require "ffi"
local st = require "striate"

local values = {}

---What a user's function raises on purpose.
values.OWN_ERROR = "the user's own error"

local function pick(list)
  return list[math.random(table.maxn(list))]
end

---Each value is written as Lua, so that a fault's report can be run as it stands.
local SUITABLE = {
  number = { "0", "1", "1", "2", "2", "3", "5", "-1", "0.5" },
  flag = { "true", "false" },
  device = { "'cpu'" },
  shape = { "{2, 3}", "{4}", "{}", "{0, 2}", "{1, 2, 3}", "{24, 24}" },
  list = { "{1, 2}", "{2, 1, 2}", "{rows(), rows()}", "st.arange(2)", "{{1, 2}, {3, 4}}" },
  tensors = { "{rows(), rows()}", "{view()}", "{image(), image():transpose()}" },
  paths = { "{'a.png', 'a.png'}", "{{'a.png', 'a.png'}}" },
  choices = { "{size = {2, 3}}", "{}" },
  dim = { "1", "1", "2", "-1" },
  labels = { "labels()", "labels()", "st.tensor(labels())" },
  name = { "'S1'", "'C1'", "'S2'", "'C2'", "'left'", "'right'", "'Mine'" },
  path = {
    "'a.png'",
    "'a.png'",
    "'a.png'",
    "'a.svg'",
    "'a.npy'",
    "'a.csv'",
    "'a.npz'",
    "'a.striate'",
    "'.'",
  },
  rows = { "rows()", "rows()", "rows():transpose():clone():transpose()", "rows() * 0" },
  matrix = { "st.eval.rdm(rows())", "st.eye(12)" },
  image = { "image()", "image()", "image():transpose()", "st.rand({3, 24, 24}, 1)", "map()" },
  tensor = {
    "rows()",
    "image()",
    "rows()[2]",
    "rows():narrow(2, 2, 3):transpose()",
    "st.rand({2, 1, 3, 3}, 1)",
    "st.tensor(2)",
    "view()",
    "view()",
    "view()",
  },
  data = { "stereo()", "stereo():mono()", "st.rand({4, 24, 24}, 1)", "rows()" },
  dataset = { "stereo()", "stereo():mono()", "st.stimuli.solids{count = 1}" },
  map = { "map()", "st.map{left = {{activity = image()}}}" },
  layers = { "layers()", "{st.PCA{dims = 2}}", "{any_layer(), any_layer()}", "{any_layer()}" },
  layer = { "any_layer()", "model():layer 'S2'" },
  model = { "model()", "model()", "st.model(layers())", "st.model{st.S1{}, any_layer()}" },
  classifier = { "st.RLS{}", "st.RLS{}:fit(rows(), labels())" },
  shards = { "st.shards 'rows'" },
  folder = { "'rows'", "'new'", "'.'" },
  score = { "st.eval.splits(rows(), labels(), {repeats = 2})" },
  callback = {
    "function(...) return ... end",
    "function(_, ...) return ... end",
    "function() return unsuitable() end",
    "function(a) return a, unsuitable() end",
    "function() return {value = unsuitable()} end",
    "function() error(OWN_ERROR) end",
    "function() error{OWN_ERROR} end",
    "function(...) collectgarbage() st.threads(2) return ... end",
    "st.C1",
  },
}

local UNSUITABLE = {
  "nil",
  "nil",
  "false",
  "0 / 0",
  "math.huge",
  "-math.huge",
  "-3",
  "1e-300",
  "1e300",
  "2 ^ 31",
  "-2 ^ 31",
  "2 ^ 32 + 1",
  "2 ^ 53",
  "2 ^ 63",
  "''",
  "'2'",
  "'%s%n%'",
  "'two\\nlines'",
  "'a\\0b'",
  "'\\255\\254'",
  "('long'):rep(2000)",
  "{}",
  "{{}}",
  "{nil, 2}",
  "{[2 ^ 30] = 1}",
  "{[0] = 1, [-1] = 2, [1.5] = 3}",
  "{[true] = 1, [{}] = 2}",
  "{0 / 0, math.huge}",
  "{2 ^ 40, 2 ^ 40}",
  "{1, 1, 1, 1, 1, 1, 1, 1, 1}",
  "{unsuitable(), unsuitable()}",
  "cyclic()",
  "deep()",
  "st",
  "setmetatable({}, {__metatable = false})",
  "setmetatable({}, {__index = function(self) return self end})",
  "getmetatable(stereo())",
  "{handle = rows().handle}",
  "rows().handle",
  "stereo().handle",
  "ffi.new('int64_t', 2)",
  "ffi.new 'void *'",
  "ffi.new 'float[4]'",
  "io.stdin",
  "coroutine.create(print)",
  "st.zeros(0)",
  "st.zeros(0, 4)",
  "st.zeros(12, 0)",
  "st.zeros(2, 0, 24)",
  "st.zeros(2 ^ 40, 0)",
  "st.zeros(0, 2 ^ 40)",
  "st.zeros(1, 1)",
  "st.zeros(1, 1, 1, 1, 1, 1, 1, 1)",
  "rows() / 0",
  "rows() * 1e30",
  "rows() * 1e-40",
  "image() * (0 / 0)",
  "-image()",
}

---The kinds of value that parameters and options take, by their names.
local NAMES = {
  number = "first last step count size index k level row rows column columns low high value ...",
  dim = "dim first second tolerance ...",
  tensors = "list images",
  paths = "items",
  choices = "choices",
  device = "device",
  shape = "shape size",
  list = "list indices nested first second items values",
  labels = "labels",
  name = "stage name eye",
  path = "path",
  rows = "rows points values origins",
  matrix = "a b values",
  image = "image left right picture input images value",
  tensor = "other source if_true if_false filters value activity disparity mask weights",
  data = "data fit left right",
  layers = "layers",
  model = "value",
  dataset = "value",
  layer = "value",
  folder = "folder",
  score = "score",
  callback = "work constructor forward fit score",
}

local kinds_of = {}
for kind, names in pairs(NAMES) do
  for name in names:gmatch "%S+" do
    kinds_of[name] = kinds_of[name] or {}
    table.insert(kinds_of[name], kind)
    table.sort(kinds_of[name])
  end
end

local ALL_KINDS = {}
for kind in pairs(SUITABLE) do
  table.insert(ALL_KINDS, kind)
end
table.sort(ALL_KINDS)

---@param kind string
---@return string code
function values.of_kind(kind)
  return pick(SUITABLE[kind])
end

---@return string code for something that suits nothing, or at least something else
function values.unsuitable()
  return math.random() < 0.7 and pick(UNSUITABLE) or values.of_kind(pick(ALL_KINDS))
end

---@param name string of a parameter or an option
---@return string code
function values.suitable(name)
  return values.of_kind(pick(kinds_of[name] or { "number", "number", "flag", "list" }))
end

---What the code can name.
local scope = setmetatable({ st = st, ffi = ffi, OWN_ERROR = values.OWN_ERROR }, { __index = _G })

---@param code string
---@return function
function values.compile(code)
  return setfenv(assert(loadstring(code, "=call")), scope)
end

function scope.unsuitable()
  return (values.compile("return " .. values.unsuitable())())
end

function scope.cyclic()
  local list = {}
  list[1], list[2] = list, list
  return list
end

function scope.deep()
  local list = { 1 }
  for _ = 1, 70000 do
    list = { list }
  end
  return list
end

function scope.rows()
  return st.rand({ 12, 4 }, 1)
end

---Of any shape and strides, and with no other hold on its parent.
function scope.view()
  local shape = {}
  for dim = 1, math.random(4) do
    shape[dim] = pick { 1, 1, 2, 3, 4, 12, 17 }
  end
  local view = st.randn(shape, 1)
  for _ = 1, math.random(0, 3) do
    local dim = math.random(#shape)
    local skipped = math.random(0, math.ceil(view:size(dim) / 2))
    view = view:narrow(dim, skipped + 1, view:size(dim) - skipped):transpose(dim, -1)
  end
  return view
end

function scope.labels()
  return { 1, 2, 1, 2, 1, 2, 1, 2, 1, 2, 1, 2 }
end

function scope.image()
  return st.rand({ 24, 24 }, 1)
end

function scope.stereo()
  local images = st.rand({ 12, 24, 24 }, 1)
  return st.dataset.tensors(images, images, scope.labels())
end

function scope.layers()
  local s1, c1 = st.S1 { size = 5 }, st.C1 { size = 4, stride = 3, scales = 1 }
  return { s1, st.D1 { range = 2 }, c1, st.S2 { templates = 3, size = 2 }, st.D2 {}, st.C2 {} }
end

function scope.model()
  return st.model(scope.layers()):fit(scope.stereo(), { check = false })
end

function scope.map()
  return st.D1 {}(scope.image(), scope.image())
end

---Gives the paths something to read.
function values.write_files()
  for _, name in ipairs { "a_left.png", "a_right.png", "a.png" } do
    st.image.write(name, scope.image())
  end
  st.save("a.npy", scope.rows())
  st.save("a.csv", scope.rows())
  st.save("a.npz", { rows = scope.rows() })
  st.save("a.striate", scope.model())
  scope.model():encode_shards(scope.stereo(), "rows", { size = 5 })
end

local LAYERS = {
  "st.S1{}",
  "st.C2{}",
  "st.Population{}",
  "st.Normalize{}",
  "st.PCA{dims = 2}",
  "st.LLE{dims = 2, neighbors = 5}",
  "st.Branch{{}, {st.C2{}}}",
  "st.Lambda(CALLBACK)",
  "st.layer.define{name = 'Mine', forward = CALLBACK}{}",
  "st.layer.define{name = 'Mine', fit = CALLBACK, forward = CALLBACK, output = 'vector'}{}",
  "st.layer.define{name = 'Mine', fit = CALLBACK, forward = CALLBACK, input = 'vector'}{}",
}

function scope.any_layer()
  local code = pick(LAYERS):gsub("CALLBACK", function()
    return values.of_kind "callback"
  end)
  return (values.compile("local made = " .. code .. " return made")())
end

return values
