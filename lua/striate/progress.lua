---One line on standard error that tells how far long work has come, if that is a terminal.
---
---The engine keeps the tasks and their counts, and a thread in engine/progress draws them.
local build = require "striate.build"
local ffi = require "ffi"
local native = require "striate.native"

ffi.cdef [[
  int isatty(int descriptor);
  void progress_line_show(void);
  void progress_line_hide(void);
  void progress_line_make_way(bool ends_line);
]]

local C = native.C

local STANDARD_ERROR = 2
local FILE_METHODS = getmetatable(io.stderr).__index

local progress = {}

---@class striate.Task
---@field [1] string its label
---@field unit? string what it counts, in the plural
---@field total? integer
---@field is_limit? boolean whether the work may end before `total`

local is_shown = ffi.C.isatty(STANDARD_ERROR) == 1

---@type integer? the engine's number for it
local innermost

---@type any the library that draws, once there is work
local line

---@param file any
---@param ... any what is about to be written to it
local function make_way(file, ...)
  if file == io.stdout or file == io.stderr then
    local last = select("#", ...) > 0 and select(-1, ...)
    line.progress_line_make_way(type(last) == "string" and last:sub(-1) == "\n")
  end
end

---Has a function call `before` first. A script may have put its own in that place, or do so during
---the work, and either is kept.
---@param holder table
---@param name string
---@param before function
---@return fun() restore
local function precede(holder, name, before)
  local plain = rawget(holder, name)
  local function guarded(...)
    before(...)
    return plain(...)
  end
  rawset(holder, name, plain and guarded)
  return function()
    if rawget(holder, name) == guarded then
      rawset(holder, name, plain)
    end
  end
end

---Has Lua's output erase the line first. Warnings come this way, and whatever a user's layer or
---score function prints.
---@return fun() restore
local function guard_output()
  local restore_file_write = precede(FILE_METHODS, "write", make_way)
  local restore_write = precede(io, "write", function(...)
    make_way(io.output(), ...)
  end)
  local restore_print = precede(_G, "print", function()
    make_way(io.stdout, "\n")
  end)
  return function()
    restore_file_write()
    restore_write()
    restore_print()
  end
end

---@param task striate.Task
---@return fun() finish
local function begin(task)
  local outer, restore_output = innermost, nil
  if not outer then
    line = line or ffi.load((build.library:gsub("%.so$", "-progress.so")))
    restore_output = guard_output()
    line.progress_line_show()
  end
  innermost = C.st_progress_begin(task[1], task.unit or "", task.total or 0, task.is_limit or false)
  return function()
    C.st_progress_end(innermost)
    innermost = outer
    if restore_output then
      line.progress_line_hide()
      restore_output()
    end
  end
end

---@param finish fun()
---@param succeeded boolean
---@param ... any
---@return any ...
local function leave(finish, succeeded, ...)
  finish()
  if not succeeded then
    error((...), 0)
  end
  return ...
end

---Calls `work` as a task. One that counts nothing heads the tasks within it, the engine's included.
---@param task striate.Task
---@param work function
---@param ... any
---@return any ...
function progress.run(task, work, ...)
  if not is_shown then
    return work(...)
  end
  return leave(begin(task), pcall(work, ...))
end

---A task that counts the items of a dataset.
---@param label string
---@param data striate.Dataset
---@param count? integer all of them if left out
---@return striate.Task
function progress.over(label, data, count)
  return { label, unit = data.eyes == 2 and "pairs" or "images", total = count or data.size }
end

---Counts on the innermost task.
---@param count? integer 1 if left out
function progress.advance(count)
  if innermost then
    C.st_progress_advance(innermost, count or 1)
  end
end

return progress
