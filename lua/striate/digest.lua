---Digests as text, which tell whether models or images differ between ranks or between runs.
---Folders of shards store them, so they must stay the same from release to release.
local Tensor = require "striate.tensor"
local ffi = require "ffi"
local native = require "striate.native"
local pairs = require "striate.pairs"

local digest = {}

---@param value any an `st_digest`
---@return string
local function hexadecimal(value)
  return (("%02x"):rep(16):format(ffi.string(value.bytes, 16):byte(1, 16)))
end

---@param name string a function of the engine whose last parameter receives a digest
---@param ... any
---@return string
local function from_engine(name, ...)
  local arguments, result = { ... }, ffi.new "st_digest"
  arguments[#arguments + 1] = result
  native.call(name, unpack(arguments))
  return hexadecimal(result)
end

---Text that is equal only for equal values.
---@param value any tensors and plain data
---@return string
local function spell(value)
  if Tensor.is(value) then
    return "tensor " .. from_engine("st_tensor_digest", value)
  elseif type(value) == "number" then
    return ("%.17g"):format(value)
  elseif type(value) ~= "table" then
    return type(value) == "string" and #value .. "'" .. value or tostring(value)
  end
  local listed, named = {}, {}
  for i, item in ipairs(value) do
    listed[i] = spell(item)
  end
  for key, item in pairs(value) do
    if not listed[key] then
      named[#named + 1] = spell(key) .. "=" .. spell(item)
    end
  end
  table.sort(named)
  return ("{%s;%s}"):format(table.concat(listed, ","), table.concat(named, ","))
end

---@param value any tensors and plain data
---@return string
function digest.of(value)
  local text = spell(value)
  return hexadecimal(native.C.st_bytes_digest(text, #text))
end

---What decides the layers' results, apart from any code of the user's.
---@param layers striate.Layer[]
---@return table[]
local function essentials(layers)
  local list = {}
  for i, item in ipairs(layers) do
    list[i] = { type = item.type, options = item.options, learned = item.learned }
    for k, chain in ipairs(item.branches or {}) do
      list[i][k] = essentials(chain)
    end
  end
  return list
end

---@param pipeline striate.Pipeline
---@return string
function digest.model(pipeline)
  return pipeline:keep("digest", function()
    return digest.of(essentials(pipeline.layers))
  end)
end

---@param data striate.Dataset
---@param first integer
---@param count integer
---@return string
function digest.images(data, first, count)
  return from_engine("st_dataset_digest", data, first - 1, count)
end

return digest
