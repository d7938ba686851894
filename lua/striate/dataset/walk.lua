---Goes through the files under a folder, in natural order and through symbolic links.
local errors = require "striate.errors"
local ffi = require "ffi"
local lfs = require "lfs"
local spelling = require "striate.dataset.spelling"

ffi.cdef "char *realpath(const char *path, char *resolved);"

local PATH_MAX = 4096

-- What systems leave in a folder, beside hidden files. Some hold thumbnails or deleted images.
local LITTER = {
  ["__macosx"] = true,
  ["@eadir"] = true,
  ["$recycle.bin"] = true,
  ["system volume information"] = true,
  ["lost+found"] = true,
  ["thumbs.db"] = true,
}

---A run of digits in a form whose bytes sort by its value.
---@param digits string
---@return string
local function by_value(digits)
  local significant = digits:gsub("^0+", "")
  return ("%03d%s"):format(#significant, significant)
end

---Sorts "img2" before "IMG10". LuaJIT compares strings by their bytes, whatever the locale.
---@param names string[]
local function sort_naturally(names)
  local keys = {}
  for _, name in ipairs(names) do
    keys[name] = spelling.caseless(name):gsub("%d+", by_value) .. "\0" .. name
  end
  table.sort(names, function(a, b)
    return keys[a] < keys[b]
  end)
end

---@param folder string
---@return string[]? names of what the user keeps there
---@return string? problem
local function entries(folder)
  -- A folder that can be listed but not entered would seem to hold only broken links.
  local is_open, next_entry, directory = pcall(lfs.dir, folder .. "/.")
  if not is_open then
    return nil, tostring(next_entry):match "[^:]*$":sub(2)
  end
  local names = {}
  for name in next_entry, directory do
    if name:sub(1, 1) ~= "." and not LITTER[name:lower()] then
      names[#names + 1] = name
    end
  end
  sort_naturally(names)
  return names
end

---@param folder string
---@return string place its path without links, and with a slash at the end
local function place_of(folder)
  local resolved = ffi.new("char[?]", PATH_MAX)
  local place = ffi.C.realpath(folder, resolved) ~= nil and ffi.string(resolved) or folder
  return (place:gsub("/?$", "/", 1))
end

---@param outer string a place
---@param inner string
---@return boolean
local function holds(outer, inner)
  return inner:sub(1, #outer) == outer
end

---Whether going down from one place, and through links that do not lead up, comes to another.
---@param start string
---@param goal string
---@return boolean
local function reaches(start, goal)
  local queue, is_queued = { start }, { [start] = true }
  for _, place in ipairs(queue) do
    for _, name in ipairs(entries(place) or {}) do
      local inner = lfs.attributes(place .. name, "mode") == "directory" and place_of(place .. name)
      if inner and not is_queued[inner] and not holds(inner, place) then
        queue[#queue + 1], is_queued[inner] = inner, true
      end
    end
  end
  return is_queued[goal] == true
end

---@param place string of a folder that is about to be entered
---@param way string[] the places entered so far, from the root
---@return boolean
local function is_loop(place, way)
  for _, entered in ipairs(way) do
    if holds(place, entered) then
      return true
    end
  end
  -- Two classes that link to each other would each get the other's images.
  local is_sideways = holds(way[1], place) and not holds(way[#way], place)
  return is_sideways and reaches(place, way[#way])
end

---@param root string
---@param faults striate.Faults
---@param take fun(name: string, mode: string?) gets a path from `root`; no mode if it leads nowhere
return function(root, faults, take)
  local way = {}

  local function visit(folder, place, prefix)
    local names, problem = entries(folder)
    if not names then
      local message = ("cannot read the folder '%s': %s"):format(folder, problem)
      if prefix == "" then
        errors.raise("%s", message)
      end
      return faults:report(prefix, "%s", message)
    end
    table.insert(way, place)
    for _, name in ipairs(names) do
      local path = folder .. "/" .. name
      local mode = lfs.attributes(path, "mode")
      local inner = mode == "directory" and place_of(path)
      if not inner then
        take(prefix .. name, mode)
      elseif not is_loop(inner, way) then
        visit(path, inner, prefix .. name .. "/")
      end
    end
    table.remove(way)
  end

  visit(root, place_of(root), "")
end
