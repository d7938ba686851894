---What a reader of files does with one that it cannot use: stop, or leave it out and say so.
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

---Tries every item, and reports those that cannot be read.
---@param data striate.Dataset
---@return integer[] sound the numbers of the rest
function Faults:screen(data)
  local is_sound, sound = ffi.new("bool[?]", data.size), {}
  progress.run(progress.over("checking", data), native.call, "st_dataset_screen", data, is_sound)
  for i = 1, data.size do
    if not is_sound[i - 1] then
      native.call("st_dataset_check", data, i - 1, is_sound + (i - 1)) -- for the reason
    end
    if is_sound[i - 1] then
      sound[#sound + 1] = i
    else
      self:report(data.names[i], "%s", ffi.string(native.C.st_error()))
    end
  end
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
