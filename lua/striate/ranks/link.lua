---The plug-in for MPI, and the notes that ranks exchange through it.
local Tensor = require "striate.tensor"
local buffer = require "string.buffer"
local build = require "striate.build"
local errors = require "striate.errors"
local ffi = require "ffi"
local lfs = require "lfs"
local native = require "striate.native"
local pairs = require "striate.pairs"

ffi.cdef [[
  typedef struct {
    int rank, count;
    int usable_cores, own_cores;
    char host[256];
  } ranks_place;

  void ranks_start(ranks_place *place);
  void ranks_finish(void);
  void ranks_abort(int status);
  bool ranks_wait(double seconds);
  void ranks_gather_sizes(int64_t own, int64_t *sizes);
  st_status ranks_gather_texts(const char *own, const int64_t *sizes, char *texts);
  void ranks_broadcast(st_tensor *tensor, int sender);
]]

local link = {}

local PLUGIN = build.library:gsub("%.so$", "-mpi.so")

---@type any
local plugin

---@class striate.RankPlace
---@field rank integer
---@field count integer
---@field usable_cores integer those that it may run on
---@field own_cores integer its share of them
---@field host string

---@type striate.RankPlace
local place

---@return striate.RankPlace
function link.start()
  if not lfs.attributes(PLUGIN) then
    errors.raise(
      "--mpi needs the MPI plug-in, which is missing (%s); install MPI (on Debian or Ubuntu: "
        .. "sudo apt install libopenmpi-dev openmpi-bin), and run scripts/setup again",
      PLUGIN
    )
  end
  local is_loaded, library = pcall(ffi.load, PLUGIN)
  if not is_loaded then
    errors.raise(
      "the MPI plug-in cannot be loaded: %s; load the MPI that it was built with",
      library
    )
  end
  plugin = library
  local found = ffi.new "ranks_place" --[[@as any]]
  plugin.ranks_start(found)
  place = {
    rank = found.rank,
    count = found.count,
    usable_cores = found.usable_cores,
    own_cores = found.own_cores,
    host = ffi.string(found.host),
  }
  return place
end

function link.finish()
  plugin.ranks_finish()
end

---Ends all ranks at once.
---@param status integer
function link.abort(status)
  plugin.ranks_abort(status)
end

---Sleeps until all ranks have come.
---@param seconds number
---@return boolean have_come if not, only `abort` may follow
function link.wait(seconds)
  return plugin.ranks_wait(seconds)
end

---A value that is ready to be sent.
---@class striate.Parcel
---@field outline any the value, with each table wrapped and each tensor's number in its place
---@field layouts { shape: integer[], device: striate.Device }[] of its tensors
---@field tensors striate.Tensor[] contiguous on the host

---@param value any
---@param parcel striate.Parcel
---@return any
local function outline_of(value, parcel)
  local kind = type(value)
  if Tensor.is(value) then
    table.insert(parcel.tensors, Tensor.result("st_tensor_contiguous", value, native.C.ST_CPU))
    table.insert(parcel.layouts, { shape = value:shape(), device = value:device() })
    return { tensor = #parcel.tensors }
  elseif kind == "table" and getmetatable(value) == nil then
    local keys, values = {}, {}
    for key, item in pairs(value) do
      table.insert(keys, outline_of(key, parcel))
      values[#keys] = outline_of(item, parcel)
    end
    return { keys = keys, values = values }
  elseif kind ~= "nil" and kind ~= "number" and kind ~= "string" and kind ~= "boolean" then
    local allowed = "tensors, numbers, strings, booleans and tables of them"
    errors.raise("%s cannot pass between ranks; only %s can", errors.describe(value), allowed)
  end
  return value
end

---@param value any
---@return striate.Parcel
function link.pack(value)
  local parcel = { layouts = {}, tensors = {} }
  parcel.outline = outline_of(value, parcel)
  return parcel
end

---@param outline any
---@param tensors striate.Tensor[]
---@return any
local function fill_in(outline, tensors)
  if type(outline) ~= "table" then
    return outline
  elseif outline.tensor then
    return tensors[outline.tensor]
  end
  local value = {}
  for i, key in ipairs(outline.keys) do
    value[fill_in(key, tensors)] = fill_in(outline.values[i], tensors)
  end
  return value
end

---@param own string
---@return string[] texts by rank, from 1
local function gather_texts(own)
  local sizes, total = ffi.new("int64_t[?]", place.count), 0
  plugin.ranks_gather_sizes(#own, sizes)
  for rank = 0, place.count - 1 do
    total = total + tonumber(sizes[rank])
  end
  local joined, texts, start = ffi.new("char[?]", total), {}, 0
  if plugin.ranks_gather_texts(own, sizes, joined) ~= native.C.ST_OK then
    errors.raise("%s", ffi.string(native.C.st_error()))
  end
  for rank = 0, place.count - 1 do
    texts[rank + 1] = ffi.string(joined + start, sizes[rank])
    start = start + #texts[rank + 1]
  end
  return texts
end

---Gives every rank each rank's value. All have just come through `wait`.
---@param own striate.Parcel
---@return any[] values by rank, from 1
function link.exchange(own)
  local values = {}
  for i, text in
    ipairs(gather_texts(buffer.encode { outline = own.outline, layouts = own.layouts }))
  do
    local sender, parcel, tensors =
      i - 1,
      buffer.decode(text), --[[@as striate.Parcel]]
      {}
    for k, layout in ipairs(parcel.layouts) do
      local on_host = sender == place.rank and own.tensors[k] or Tensor.empty(layout.shape)
      plugin.ranks_broadcast(on_host.handle, sender)
      tensors[k] = on_host:to(layout.device)
    end
    values[i] = fill_in(parcel.outline, tensors)
  end
  return values
end

return link
