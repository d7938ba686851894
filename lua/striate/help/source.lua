---Finds the doc comments of functions, modules and types in their files.
local annotations = require "striate.help.annotations"
local lfs = require "lfs"
local pairs = require "striate.pairs"

local source = {}

local package_folder = debug.getinfo(1, "S").source:match "^@(.*)help/source%.lua$"

---@param path string?
---@return string[] lines none if there is no such file
local function read_lines(path)
  local lines, file = {}, path and lfs.attributes(path, "mode") == "file" and io.open(path)
  if file then
    for line in file:lines() do
      table.insert(lines, line)
    end
    file:close()
  end
  return lines
end

---@param work function
---@return string? path
local function file_of(work)
  return debug.getinfo(work, "S").source:match "^@(.*)$"
end

---Whether a function is Striate's own.
---@param work function
---@return boolean
function source.is_ours(work)
  return (file_of(work) or ""):sub(1, #package_folder) == package_folder
end

---@param work function
---@return string
function source.code(work)
  local place, lines = debug.getinfo(work, "S"), read_lines(file_of(work))
  return table.concat(lines, "\n", place.linedefined, math.min(place.lastlinedefined, #lines))
end

---@param work function
---@return string[] names with "..." last if it takes more
function source.parameters(work)
  local shape, names = debug.getinfo(work, "u"), {}
  for i = 1, shape.nparams do
    names[i] = debug.getlocal(work, i)
  end
  names[#names + 1] = shape.isvararg and "..." or nil
  return names
end

---The run of comment lines that starts at `first` and goes on in the direction `step`.
---@param lines string[]
---@param first integer
---@param step 1|-1
---@return striate.Comment
local function comment_from(lines, first, step)
  local run = {}
  for number = first, step * math.huge, step do
    local text = (lines[number] or ""):match "^%s*%-%-+(.*)$"
    if not text then
      break
    end
    table.insert(run, step > 0 and #run + 1 or 1, text)
  end
  return annotations.parse(run)
end

---The comment just above a function.
---@param work function
---@return striate.Comment
function source.own_comment(work)
  return comment_from(read_lines(file_of(work)), debug.getinfo(work, "S").linedefined - 1, -1)
end

---A function's doc comment. The prose of one that a factory made stands above its assignment to
---`key`, and that of a module's only function starts with the module's.
---@param work function
---@param key? string
---@return striate.Comment
function source.comment(work, key)
  local lines, first = read_lines(file_of(work)), debug.getinfo(work, "S").linedefined
  local comment = source.own_comment(work)
  for number, line in ipairs(comment.text == "" and lines or {}) do
    if key and line:match "^[%w_]+%.([%w_]+) = " == key then
      comment.text = comment_from(lines, number - 1, -1).text
    end
  end
  if source.is_ours(work) and lines[first]:find "^return function" then
    comment.text = (comment_from(lines, 1, 1).text .. " " .. comment.text):match "^ ?(.-) ?$"
  end
  return comment
end

---The comment at the head of the module that gave `value`.
---@param value table
---@return string
function source.heading(value)
  for name, loaded in pairs(package.loaded) do
    if rawequal(loaded, value) then
      return comment_from(read_lines(package.searchpath(name, package.path)), 1, 1).text
    end
  end
  return ""
end

---@param folder string
---@param types table<string, striate.Comment|string>
---@return table<string, striate.Comment|string> types
local function add_types(folder, types)
  for name in lfs.dir(folder) do
    local lines = read_lines(name:find "%.lua$" and folder .. name or nil)
    for number, line in ipairs(lines) do
      local alias, meaning = line:match "^%-%-%-@alias (%S+) (.*)$"
      local class = line:match "^%-%-%-@class ([%w_.]+)"
      if alias then
        types[alias] = meaning
      elseif class and (lines[number + 1] or ""):find "^%-%-%-@field" then
        types[class] = comment_from(lines, number, 1)
      end
    end
    if not name:find "^%." and lfs.attributes(folder .. name, "mode") == "directory" then
      add_types(folder .. name .. "/", types)
    end
  end
  return types
end

local types

---The fields of one of the package's classes, or the meaning of an alias.
---@param name string such as "striate.SplitScore"
---@return striate.Annotation[] fields, string? meaning
function source.type(name)
  types = types or add_types(package_folder, {})
  local found = types[name]
  if type(found) == "string" then
    return {}, found
  end
  return found and found.field or {}, nil
end

return source
