---Fails each allocation of one piece of work in turn: first alone, and then with all that follow it.
---It runs with libfaults.so preloaded, in an empty folder, and takes the names of works.
---It prints each problem, and then a count.
local ffi = require "ffi"
local lfs = require "lfs"
local st = require "striate"

ffi.cdef [[
  void faults_begin(int64_t first, int64_t last);
  int64_t faults_end(void);
  const char *faults_unfreed(int number);
]]

jit.off() -- compiled code keeps objects alive

local NEVER = 2 ^ 62
local MOST_TRIED = tonumber(os.getenv "FAULTS_MOST_TRIED") or NEVER -- spread evenly

local function read_file(path)
  local file = assert(io.open(path, "rb"))
  return file:read "*a", file:close()
end

local function describe(value)
  if st.is_tensor(value) then
    return describe(value:totable())
  elseif type(value) ~= "table" then
    return tostring(value)
  end
  local parts = {}
  for key, part in pairs(value) do
    table.insert(parts, key .. "=" .. describe(part))
  end
  table.sort(parts)
  return "{" .. table.concat(parts, ",") .. "}"
end

local function describe_model(model)
  st.save("described.striate", model)
  return read_file "described.striate", os.remove "described.striate"
end

local images = st.rand({ 6, 14, 16 }, 1)
local stereo_data = st.dataset.tensors(images:narrow(3, 1, 14), images:narrow(3, 2, 14))

local function stereo_model()
  return st.model {
    st.Pyramid { size = false, levels = 2 },
    st.S1 { size = 3 },
    st.D1 { range = 2 },
    st.C1 { size = 4, stride = 2 },
    st.S2 { templates = 2, size = 2 },
    st.D2 {},
    st.C2 {},
  }
end

local function manifold_model()
  local ica = st.ICA { size = 2, filters = 2, patches = 200 }
  return st.model {
    st.Branch { { ica, st.Population {} }, { st.C1 { size = 7, stride = 7, scales = 1 } } },
    st.Standardize {},
    st.PCA { dims = 3 },
    st.LLE { dims = 1, neighbors = 3 },
  }
end

---Each gives the work, a function that describes the state that its result shows, and perhaps one
---that sets up the state before it. A failure must leave that state as it was.
local works = {}

local function add_model(name, make, data)
  works["fit " .. name] = function()
    local model
    return function()
      model:fit(data, { seed = 2, check = false })
    end, function()
      return describe_model(model)
    end, function()
      model = make():fit(data, { check = false })
    end
  end
  works["encode " .. name] = function()
    st.save("model.striate", make():fit(data, { check = false }))
    local model
    return function()
      return model:encode(data)
    end, function(codes)
      return describe(codes or model:encode(data))
    end, function()
      model = st.load "model.striate" -- which has made no plan yet
    end
  end
end

add_model("stereo", stereo_model, stereo_data)
add_model("manifold", manifold_model, images)

local function add_format(name, path, make, options, load_options)
  local function describe_loaded(value)
    value = value or st.load(path, load_options)
    return path:find "striate$" and describe_model(value) or describe(value)
  end
  works["save " .. name] = function()
    local old, new = make(1), make(2)
    return function()
      st.save(path, new, options)
    end,
      describe_loaded,
      function()
        os.remove(path) -- replacing it would wait for the disk
        st.save(path, old, options)
      end
  end
  works["load " .. name] = function()
    st.save(path, make(1), options)
    return function()
      local loaded = st.load(path, load_options)
      return loaded
    end,
      describe_loaded
  end
end

local function tensor(seed)
  return st.rand({ 3, 2 }, seed):transpose()
end

local function named_values(seed)
  return { x = tensor(seed), names = { "a", "Größe" }, labels = { 1, seed } }
end

add_format("npy", "a.npy", tensor)
add_format("csv", "a.csv", named_values, nil, { as = "columns" })
add_format("csv matrix", "a.csv", tensor)
add_format("npz", "a.npz", named_values)
add_format("compressed npz", "a.npz", named_values, { compress = true })
add_format("mat", "a.mat", named_values)
add_format("compressed mat", "a.mat", named_values, { compress = true })
add_format("mat 7.3", "a.mat", named_values, { version = "7.3" })
add_format("striate", "a.striate", function(seed)
  return stereo_model():fit(stereo_data, { seed = seed, check = false })
end)

---A request that cannot be met makes the engine give back the blocks that it keeps for reuse.
local function free_everything()
  for _ = 1, 2 do -- the second for what weak tables let go
    collectgarbage()
  end
  pcall(st.zeros, 2 ^ 24, 2 ^ 24)
end

---libzip 1.7 loses a few bytes of its own when some of its allocations fail.
local function find_leak(options)
  for number = 0, math.huge do
    local found = ffi.C.faults_unfreed(number)
    if found == nil then
      return nil
    end
    local library = ffi.string(found)
    if not (options.except and library:find(options.except)) then
      return "leaked memory of " .. library
    end
  end
end

local function list_files()
  local names = {}
  for name in lfs.dir "." do
    names[name] = true
  end
  return describe(names)
end

local function exhaust(name)
  local work, describe_state, prepare = works[name]()
  prepare = prepare or function() end

  local function attempt(first, last)
    free_everything()
    ffi.C.faults_begin(first, last)
    local succeeded, result = pcall(work)
    return succeeded, result, tonumber(ffi.C.faults_end())
  end

  prepare()
  local before, files = describe_state(), list_files()
  local after = describe_state(work())
  prepare()
  local count, refusals = select(3, attempt(NEVER, NEVER)), 0

  local function check(first, last)
    local succeeded, result = attempt(first, last)
    if succeeded then
      return describe_state(result) ~= after and "gave a wrong result"
    end
    refusals = refusals + 1
    local message = result:match "^[^\n]*exhaust.lua:%d+: ([^\n]*)$"
    if not (message and (message:find "memory" or message:find "HDF5 error")) then
      return "said: " .. result
    end
    return describe_state() ~= before and "changed what was there"
  end

  ---Twice, as the first state may have got blocks that the work gave back.
  local function start_afresh()
    for _ = 1, 2 do
      prepare()
      free_everything()
    end
  end

  local function report(first, last, problem)
    if problem then
      print(("%s: with allocations %d to %g failed, it %s"):format(name, first, last, problem))
    end
  end

  start_afresh()
  report(0, 0, find_leak {})
  for first = 1, count, math.ceil(count / MOST_TRIED) do
    for _, last in ipairs { first, NEVER } do
      report(first, last, check(first, last) or list_files() ~= files and "left a file")
      start_afresh()
      report(first, last, find_leak { except = "libzip" })
    end
  end
  print(("%s: %d allocations, %d refusals"):format(name, count, refusals))
end

rawset(require "striate.errors", "warn", function() end) -- of the small data
for _, name in ipairs(arg) do
  exhaust(name)
end
