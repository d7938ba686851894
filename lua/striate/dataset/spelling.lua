---Names that read the same but differ in their bytes: macOS may part an accent from its letter.
local ffi = require "ffi"
local native = require "striate.native"

local C = native.C

local GREATEST_GROWTH = 3

local spelling = {}

---@param name string
---@return boolean
local function is_ascii(name)
  return not name:find "[\128-\255]"
end

---@param name string
---@param form integer an `st_spelling`
---@return string
local function respell(name, form)
  local capacity = GREATEST_GROWTH * #name + 1
  local text = ffi.new("char[?]", capacity)
  native.call("st_name_respell", name, form, text, capacity)
  return ffi.string(text)
end

---@param name string
---@return string
function spelling.composed(name)
  return is_ascii(name) and name or respell(name, C.ST_COMPOSED)
end

---@param name string
---@return string
function spelling.decomposed(name)
  return is_ascii(name) and name or respell(name, C.ST_DECOMPOSED)
end

---@param name string
---@return string
function spelling.caseless(name)
  return (is_ascii(name) and name or respell(name, C.ST_CASELESS)):lower()
end

return spelling
