---What a reader of files does with one that it cannot use: stop, or leave it out and say so.
local division = require "striate.ranks.division"
local errors = require "striate.errors"
local ffi = require "ffi"
local native = require "striate.native"
local progress = require "striate.progress"

---@class striate.Skipped
---@field name string as in `data.names`
---@field reason string

---@class striate.Faults
---@field skips boolean
---@field skipped striate.Skipped[]
local Faults = {}
Faults.__index = Faults

---@param on_error "stop"|"skip"
---@return striate.Faults
function Faults.new(on_error)
  return setmetatable({ skips = on_error == "skip", skipped = {} }, Faults)
end

---Returns only if the item is to be left out.
---@param name string
---@param format string
---@param ... any
function Faults:report(name, format, ...)
  if not self.skips then
    errors.raise(format, ...)
  end
  table.insert(self.skipped, { name = name, reason = format:format(...) })
end

---@param data striate.Dataset
---@param first integer
---@param count integer
---@return (string|false)[] reasons why each of those items cannot be read
local function try_items(data, first, count)
  local is_sound, reasons = ffi.new("bool[?]", count), {}
  native.call("st_dataset_screen", data, first - 1, count, is_sound)
  for i = 1, count do
    if not is_sound[i - 1] then
      native.call("st_dataset_check", data, first + i - 2, is_sound + (i - 1)) -- for the reason
    end
    reasons[i] = not is_sound[i - 1] and ffi.string(native.C.st_error())
  end
  return reasons
end

---Tries every item, and reports those that cannot be read. MPI's ranks divide them.
---@param data striate.Dataset
---@return integer[] sound the numbers of the rest
function Faults:screen(data)
  local sound = {}
  local function try(first, count)
    return try_items(data, first, count)
  end
  local function take(reasons, first)
    for i, reason in ipairs(reasons) do
      if reason then
        self:report(data.names[first + i - 1], "%s", reason)
      else
        sound[#sound + 1] = first + i - 1
      end
    end
  end
  local shared = { "skipping bad files", data = data, expects_faults = true }
  progress.run(progress.over("checking", data), division.run, shared, try, take)
  return sound
end

---Call it when nothing is left. It returns if nothing was skipped either.
function Faults:refuse_if_any()
  if #self.skipped > 0 then
    errors.raise("nothing is left after skipping %d; %s", #self.skipped, self.skipped[1].reason)
  end
end

function Faults:warn()
  for _, item in ipairs(self.skipped) do
    errors.warn("skipped: %s", item.reason)
  end
end

return Faults
