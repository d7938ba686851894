---The entries of earlier sessions: a file with one on each line, to which every REPL appends.
local errors = require "striate.errors"
local ffi = require "ffi"
local lfs = require "lfs"
local output = require "striate.storage.output"

ffi.cdef [[
  int fileno(void *file);
  int flock(int descriptor, int operation);
  unsigned umask(unsigned mask);
]]

local LOCK_EX = 2
local PRIVATE = tonumber("077", 8)
local KEPT_ENTRIES = 5000

local ESCAPES = { ["\\"] = "\\\\", ["\n"] = "\\n" }
local UNESCAPES = { ["\\\\"] = "\\", ["\\n"] = "\n" }

local history = {}

local has_failed = false

---@return string
local function state_folder()
  local state, home = os.getenv "XDG_STATE_HOME" or "", os.getenv "HOME" or ""
  if state:find "^/" then -- the XDG specification has a relative path ignored
    return state .. "/striate/"
  elseif home == "" then
    error("HOME is not set", 0)
  end
  return home .. "/.local/state/striate/"
end

---@generic T
---@param result T?
---@param message? string
---@return T
local function checked(result, message)
  return result or error(message, 0)
end

---Calls `work` with the file's path while no other REPL can use it. A failure is reported once.
---@param work fun(path: string)
local function with_file(work)
  local mask, lock = ffi.C.umask(PRIVATE), nil
  local succeeded, message = pcall(function()
    local folder = state_folder()
    for slash in folder:gmatch "()/" do
      lfs.mkdir(folder:sub(1, slash --[[@as integer]]))
    end
    -- The lock is a file of its own, because trimming replaces the history's.
    lock = checked(io.open(folder .. "history.lock", "a"))
    ffi.C.flock(ffi.C.fileno(lock), LOCK_EX)
    work(folder .. "history")
  end)
  if lock then
    lock:close()
  end
  ffi.C.umask(mask)
  if not succeeded and not has_failed then
    has_failed = true
    errors.warn("the history will not outlast this session: %s", message)
  end
end

---The latest entries, oldest first. Once there are twice as many as are kept, trims the file.
---@return string[]
function history.load()
  local lines = {}
  with_file(function(path)
    local file = checked(io.open(path, "a+"))
    for line in file:lines() do
      table.insert(lines, line)
    end
    file:close()
    if #lines > 2 * KEPT_ENTRIES then
      output.write(path, table.concat(lines, "\n", #lines - KEPT_ENTRIES + 1) .. "\n")
    end
  end)
  local entries = {}
  for i = math.max(#lines - KEPT_ENTRIES, 0) + 1, #lines do
    table.insert(entries, (lines[i]:gsub("\\.", UNESCAPES)))
  end
  return entries
end

---@param entry string
function history.append(entry)
  with_file(function(path)
    local file = checked(io.open(path, "a"))
    checked(file:write(entry:gsub("[\\\n]", ESCAPES) .. "\n"))
    checked(file:close())
  end)
end

return history
