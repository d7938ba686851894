---The one checked path from Lua into the engine.
local build = require "striate.build"
local errors = require "striate.errors"
local ffi = require "ffi"

ffi.cdef(build.declarations)

---@type table<string, any>
local C = ffi.load(build.library)

local native = {}

---The engine's functions and constants, for those that cannot fail.
native.C = C

-- Lua's collector cannot see the engine's memory, so it is run by the engine's count of bytes.
local LEAST_THRESHOLD = 128 * 2 ^ 20 -- less than the engine keeps for reuse, so no page is new
local BYTES_A_LUA_BYTE = 8 -- a collection takes longer the more Lua itself holds
local LARGE_ALLOCATION = 64 * 2 ^ 20
local threshold = LEAST_THRESHOLD

local function collect()
  collectgarbage()
  local live, in_lua = tonumber(C.st_memory_live()), 1024 * collectgarbage "count"
  threshold = math.max(LEAST_THRESHOLD, 2 * live, BYTES_A_LUA_BYTE * in_lua)
end

---Frees dropped tensors ahead of a large allocation.
---@param bytes number
function native.make_room(bytes)
  if bytes >= LARGE_ALLOCATION then
    collect()
  end
end

local MOST_ARRAY_BYTES = 2 ^ 31 - 64 -- the FFI counts them in 32 bits, and would wrap around

---A cleared C array in Lua's own memory, of a length that depends on the user's data.
---@param type_name string
---@param count number
---@return ffi.cdata*
function native.array(type_name, count)
  if count * ffi.sizeof(type_name) > MOST_ARRAY_BYTES then
    errors.raise("%.0f values are too many for Lua to hold at once; take them in parts", count)
  end
  return (ffi.new(type_name .. "[?]", count))
end

---An argument of `call` that points into other objects. The collector does not follow C's pointers,
---and compiled Lua drops a local after its last use, so only this keeps them through the call.
---@param pointers ffi.cdata*
---@param owners table
---@return table
function native.pointing_into(pointers, owners)
  return { handle = pointers, owners = owners }
end

---Calls a function that returns a status, and raises its message at the user's line. Tensors,
---datasets and tables that have a `handle` are passed as that handle.
---@param name string
---@param ... any
function native.call(name, ...)
  local count, arguments = select("#", ...), { ... }
  for i = 1, count do
    if type(arguments[i]) == "table" then
      arguments[i] = rawget(arguments[i], "handle") or arguments[i]
    elseif type(arguments[i]) == "userdata" then
      arguments[i] = arguments[i].handle
    end
  end
  if C.st_memory_live() > threshold then
    collect()
  end
  local status = C[name](unpack(arguments, 1, count))
  if status == C.ST_NO_MEMORY then
    collect()
    status = C[name](unpack(arguments, 1, count))
  end
  -- Compiled Lua loops never see a debug hook, so Ctrl-C is also looked for here.
  if C.st_resume() then
    errors.raise "interrupted"
  elseif status ~= C.ST_OK then
    errors.raise("%s", ffi.string(C.st_error()))
  end
end

---The objects are adopted even after a failure, as Ctrl-C may come once they are made.
---@param type_name string
---@param slots ffi.cdata*
---@param count integer
---@param succeeded boolean
---@param message? string
---@return ffi.cdata*[] handles that the collector frees
local function adopt(type_name, slots, count, succeeded, message)
  local handles = {}
  for i = 1, count do
    if slots[i - 1] ~= nil then
      handles[i] = ffi.gc(slots[i - 1], C[type_name .. "_free"])
    end
  end
  return succeeded and handles or error(message, 0)
end

---Calls a function whose last `count` parameters receive new objects of one type.
---@param type_name string such as "st_tensor", which `st_tensor_free` must free
---@param count integer
---@param name string
---@param ... any
---@return any ... handles that the collector frees; nil for each NULL
function native.create_several(type_name, count, name, ...)
  local given, arguments = select("#", ...), { ... }
  local slots = ffi.new(type_name .. " *[?]", count)
  for i = 1, count do
    arguments[given + i] = slots + (i - 1)
  end
  local succeeded, message = pcall(native.call, name, unpack(arguments, 1, given + count))
  return unpack(adopt(type_name, slots, count, succeeded, message), 1, count)
end

---Calls a function whose last parameter is an array that receives `count` new objects.
---@param type_name string
---@param count integer
---@param name string
---@param ... any
---@return ffi.cdata*[]
function native.create_list(type_name, count, name, ...)
  local given, arguments = select("#", ...), { ... }
  local slots = ffi.new(type_name .. " *[?]", count)
  arguments[given + 1] = slots
  return adopt(type_name, slots, count, pcall(native.call, name, unpack(arguments, 1, given + 1)))
end

---Calls a function whose last parameter receives a new object.
---@param type_name string
---@param name string
---@param ... any
---@return ffi.cdata*
function native.create(type_name, name, ...)
  return native.create_several(type_name, 1, name, ...)
end

---Calls a function whose last parameter receives a number.
---@param type_name string such as "int64_t"
---@param name string
---@param ... any
---@return number
function native.number(type_name, name, ...)
  local given, arguments = select("#", ...), { ... }
  local slot = ffi.new(type_name .. "[1]")
  arguments[given + 1] = slot
  native.call(name, unpack(arguments, 1, given + 1))
  return tonumber(slot[0]) --[[@as number]]
end

return native
