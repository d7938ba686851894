---Temporary folders, and the optional folder of public data.
local ffi = require "ffi"
local lfs = require "lfs"

ffi.cdef "char *mkdtemp(char *template);"

local files = {}

---The repository's root, from which the specs are run.
---@type string
files.root = lfs.currentdir()

---@type string[]
local temporary_folders = {}

---A new empty folder, which is removed when the run ends.
---@return string path
function files.temporary_folder()
  local template = (os.getenv "TMPDIR" or "/tmp") .. "/striate-spec-XXXXXX"
  local path = ffi.new("char[?]", #template + 1, template)
  assert(ffi.C.mkdtemp(path) ~= nil, "cannot make " .. template)
  table.insert(temporary_folders, ffi.string(path))
  return ffi.string(path)
end

---@param path string
local function remove_tree(path)
  if lfs.symlinkattributes(path, "mode") == "directory" then
    for name in lfs.dir(path) do
      if name ~= "." and name ~= ".." then
        remove_tree(path .. "/" .. name)
      end
    end
  end
  os.remove(path)
end

function files.remove_temporary_folders()
  while #temporary_folders > 0 do
    remove_tree(table.remove(temporary_folders))
  end
end

---Makes the folders that lead to a file.
---@param path string absolute
---@return string path
function files.make_parents(path)
  for slash in path:gmatch "()/" do
    lfs.mkdir(path:sub(1, slash))
  end
  return path
end

---@param path string absolute; its folders are made
---@param bytes string
---@return string path
function files.write_file(path, bytes)
  local file = assert(io.open(files.make_parents(path), "wb"))
  assert(file:write(bytes))
  assert(file:close())
  return path
end

---@param path string
---@return string
function files.read_file(path)
  local file = assert(io.open(path, "rb"))
  local bytes = file:read "*a"
  file:close()
  return bytes
end

return files
