---A folder of shards while it is written.
local errors = require "striate.errors"
local ffi = require "ffi"
local lfs = require "lfs"
local manifest = require "striate.shards.manifest"
local native = require "striate.native"
local output = require "striate.storage.output"

ffi.cdef "int usleep(unsigned microseconds);"

local folder = {}

local LOCK = ".lock"
local EAGAIN, EACCES = 11, 13 -- either says that another process has the lock
local LOCK_TRIES, LOCK_MICROSECONDS = 30, 100000 -- ranks outlive a killed mpirun by a second

---Whether a file is one that a run was still writing when it was killed.
---@param name string
---@return boolean
local function is_leftover(name)
  return name:find "^%.striate%-.*%.part$" ~= nil
end

---Refuses a path that is neither free, nor an empty folder, nor one of shards. It changes nothing.
---@param path string
function folder.check(path)
  local mode = lfs.attributes(path, "mode")
  if mode and mode ~= "directory" then
    errors.raise("shards go into a folder, but '%s' is a file", path)
  end
  local manifest_path = path .. "/" .. manifest.NAME
  output.check(mode and path .. "/" .. LOCK or path)
  if mode and not lfs.attributes(manifest_path) then
    for name in lfs.dir(path) do
      if name ~= "." and name ~= ".." and name ~= LOCK and not is_leftover(name) then
        errors.raise("'%s' holds '%s' but no %s; use a new folder", path, name, manifest.NAME)
      end
    end
  end
end

---@param lock file*
---@return boolean false if another process keeps it
local function take(lock)
  for _ = 1, LOCK_TRIES do
    -- Any other failure is that of a file system with no locks, as some clusters have.
    if lfs.lock(lock, "w") or (ffi.errno() ~= EAGAIN and ffi.errno() ~= EACCES) then
      return true
    end
    ffi.C.usleep(LOCK_MICROSECONDS)
  end
  return false
end

---Makes the folder if need be, keeps other runs out of it, and clears what a killed one has left.
---@param path string
---@return file* lock which lasts until it is closed, or the process ends
function folder.claim(path)
  folder.check(path)
  lfs.mkdir(path)
  local lock, problem = io.open(path .. "/" .. LOCK, "a")
  if not lock then
    errors.raise("cannot write %s", problem)
  end
  ---@cast lock file*
  if not take(lock) then
    lock:close()
    errors.raise("another run is writing to '%s'; wait for it, or end it", path)
  end
  for name in lfs.dir(path) do
    if is_leftover(name) then
      os.remove(path .. "/" .. name)
    end
  end
  return lock
end

---Writes a file that is whole or absent even after a power cut.
---@param path string the folder
---@param name string
---@param save fun(path: string, content: any)
---@param content any
function folder.commit(path, name, save, content)
  local draft = ("%s/.striate-%s.part"):format(path, name)
  save(draft, content)
  native.call("st_file_commit", draft, path .. "/" .. name)
end

return folder
