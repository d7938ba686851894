---The tensor class: shapes, single values, views and copies.
local arguments = require "striate.tensor.arguments"
local errors = require "striate.errors"
local ffi = require "ffi"
local native = require "striate.native"
local option = require "striate.option"
local runtime = require "striate.runtime"

local C = native.C

local Floats = ffi.typeof "float[?]"

-- A tensor is userdata, because LuaJIT lets no table answer `#`, and `ipairs` would find one empty.
local PROTOTYPE = newproxy(true)

-- A tensor's environment owns its handle, but compiled Lua cannot read it from there.
local handle_of = setmetatable({}, { __mode = "kv" })

local MOST_LIST_ITEMS = 2 ^ 27 -- LuaJIT's limit for one list

---Float32 values on a device. `t[i]` is a view, or a number if `t` has one dimension.
---@class striate.Tensor
---@field handle ffi.cdata*
---@field [integer] any
---@operator add(striate.Tensor|number): striate.Tensor
---@operator sub(striate.Tensor|number): striate.Tensor
---@operator mul(striate.Tensor|number): striate.Tensor
---@operator div(striate.Tensor|number): striate.Tensor
---@operator mod(striate.Tensor|number): striate.Tensor
---@operator pow(striate.Tensor|number): striate.Tensor
---@operator unm: striate.Tensor
---@operator len: integer
local Tensor = getmetatable(PROTOTYPE)
Tensor.__name = "tensor"

---Whether a value is a tensor.
---@param value any
---@return boolean
function Tensor.is(value)
  return getmetatable(value) == Tensor
end

---Raises an error unless `value` is a tensor.
---@param value any
---@param name? string what it was given as; a method's own tensor if left out
---@return striate.Tensor
function Tensor.check(value, name)
  if Tensor.is(value) then
    return value
  elseif name then
    errors.raise("%s must be a tensor, not %s", name, errors.describe(value))
  end
  errors.raise "a tensor's methods are called with a colon, as in t:shape()"
  return value
end

---@param handle ffi.cdata* an `st_tensor` that the collector already owns
---@return striate.Tensor
function Tensor.wrap(handle)
  local tensor = debug.setfenv(newproxy(PROTOTYPE), { handle }) --[[@as striate.Tensor]]
  handle_of[tensor] = handle
  return tensor
end

---Calls a function of the engine whose last parameter receives a tensor.
---@param name string
---@param ... any
---@return striate.Tensor
function Tensor.result(name, ...)
  return Tensor.wrap(native.create("st_tensor", name, ...))
end

---A tensor whose values are not yet set.
---@param shape integer[]
---@param device? striate.Device "cpu" if left out
---@return striate.Tensor
function Tensor.empty(shape, device)
  local dims, sizes, count = arguments.shape(shape)
  native.make_room(4 * count)
  return Tensor.result("st_tensor_new", runtime.device_code(device or "cpu"), dims, sizes)
end

---An option that takes a tensor.
---@param help string
---@return striate.Option
function Tensor.option(help)
  return option.custom(nil, help, "a tensor", Tensor.is)
end

---How many dimensions there are.
---@return integer
function Tensor:dims()
  return C.st_tensor_dims(Tensor.check(self).handle)
end

---How many values there are.
---@return integer
function Tensor:count()
  return tonumber(C.st_tensor_count(Tensor.check(self).handle)) --[[@as integer]]
end

---The size of each dimension.
---@return integer[]
function Tensor:shape()
  local shape = {}
  for dim = 1, Tensor.dims(self) do
    shape[dim] = tonumber(C.st_tensor_shape(self.handle)[dim - 1])
  end
  return shape
end

---The length of one dimension.
---@param dim integer
---@return integer
function Tensor:size(dim)
  return Tensor.shape(self)[arguments.dim(self, dim) + 1]
end

---Where the values are.
---@return striate.Device
function Tensor:device()
  return runtime.device_name(C.st_tensor_device(Tensor.check(self).handle))
end

---The tensor itself if it is on `device`, or else a copy there.
---@param device striate.Device
---@return striate.Tensor
function Tensor:to(device)
  if Tensor.device(self) == device then
    return self
  end
  return Tensor.result("st_tensor_contiguous", self, runtime.device_code(device))
end

---Overwrites the values with those of a tensor of the same shape, from any device.
---@param source striate.Tensor
---@return striate.Tensor self
function Tensor:copy(source)
  native.call("st_tensor_copy", Tensor.check(source, "copy's source"), Tensor.check(self))
  return self
end

---Overwrites every value.
---@param value number
---@return striate.Tensor self
function Tensor:fill(value)
  native.call("st_tensor_fill", Tensor.check(self), arguments.number("the value", value))
  return self
end

---A copy that shares nothing.
---@return striate.Tensor
function Tensor:clone()
  return Tensor.empty(Tensor.shape(self), self:device()):copy(self)
end

---Nested lists of numbers.
---@return any
function Tensor:totable()
  local shape, items = Tensor.shape(self), 1
  for _, size in ipairs(shape) do
    items = items * size -- of the lists at this depth, which an empty tensor has too
    if items > MOST_LIST_ITEMS then
      local sides = arguments.describe_shape(shape)
      errors.raise("a tensor of %s is too large for Lua's lists; narrow it first", sides)
    end
  end
  local values, position = Floats(self:count()), -1
  native.call("st_tensor_read", self, values)
  local function nest(dim)
    if dim > #shape then
      position = position + 1
      return values[position]
    end
    local list = {}
    for i = 1, shape[dim] do
      list[i] = nest(dim + 1)
    end
    return list
  end
  return nest(1)
end

---The place of one value in row-major order, from 0.
---@param tensor striate.Tensor
---@param count integer how many of the further arguments are indices
---@param ... any
---@return integer
local function locate(tensor, count, ...)
  if count ~= Tensor.dims(tensor) then
    local shape = arguments.describe_shape(tensor:shape())
    errors.raise("a tensor of %s takes %d indices, not %d", shape, tensor:dims(), count)
  end
  local sizes, position = C.st_tensor_shape(tensor.handle), 0
  for dim = 1, count do
    local size = tonumber(sizes[dim - 1]) --[[@as integer]]
    position = position * size + arguments.index((select(dim, ...)), size, dim)
  end
  return position
end

local one_value = Floats(1)

---One value.
---@param ... integer one index for each dimension
---@return number
function Tensor:get(...)
  native.call("st_tensor_get", self, locate(self, select("#", ...), ...), one_value)
  return one_value[0]
end

---The value of a tensor that has just one.
---@return number
function Tensor:item()
  if Tensor.count(self) ~= 1 then
    errors.raise("item takes a tensor of one value, not %s", arguments.describe_shape(self:shape()))
  end
  native.call("st_tensor_get", self, 0, one_value)
  return one_value[0]
end

---Overwrites one value: `t:set(i, j, value)`.
---@param ... number one index for each dimension, then the value
---@return striate.Tensor self
function Tensor:set(...)
  local count = math.max(select("#", ...), 1)
  local value = arguments.number("the value", (select(count, ...)))
  native.call("st_tensor_set", self, locate(self, count - 1, ...), value)
  return self
end

---A view of one index of a dimension, which it then lacks.
---@param dim integer
---@param index integer
---@return striate.Tensor
function Tensor:select(dim, index)
  local axis = arguments.dim(Tensor.check(self), dim)
  return Tensor.result(
    "st_tensor_select",
    self,
    axis,
    arguments.index(index, self:size(dim), axis + 1)
  )
end

---A view of `count` indices of a dimension.
---@param dim integer
---@param first integer
---@param count integer
---@return striate.Tensor
function Tensor:narrow(dim, first, count)
  local axis = arguments.dim(Tensor.check(self), dim)
  first, count = arguments.size("narrow's first", first), arguments.size("narrow's count", count)
  return Tensor.result("st_tensor_narrow", self, axis, first - 1, count)
end

---The same values in another shape: a view if they are contiguous. One size may be -1, for the rest.
---@param ... integer|integer[]
---@return striate.Tensor
function Tensor:reshape(...)
  local shape, count = option.copy(arguments.list(...)), Tensor.count(self)
  for dim, size in ipairs(shape) do
    if size == -1 then
      shape[dim] = 1
      local _, _, others = arguments.shape(shape)
      if count % others ~= 0 then
        errors.raise("cannot reshape %d values to %s", count, option.format(arguments.list(...)))
      end
      shape[dim] = count / others
    end
  end
  local dims, sizes = arguments.shape(shape)
  return Tensor.result("st_tensor_reshape", self, dims, sizes)
end

---@return integer
function Tensor:__len()
  return self:size(1)
end

function Tensor.__call()
  errors.raise "a tensor is indexed with square brackets, as in t[1][2]"
end

---@param key any
---@return any
function Tensor:__index(key)
  if key == "handle" then
    return handle_of[self]
  elseif type(key) == "string" then
    return Tensor[key]
  end
  return self:dims() == 1 and self:get(key) or self:select(1, key)
end

---`t[i] = x` overwrites a slice with a number or a tensor.
---@param index integer
---@param value number|striate.Tensor
function Tensor:__newindex(index, value)
  if Tensor.is(value) then
    self:select(1, index):copy(value --[[@as striate.Tensor]])
  else
    self:select(1, index):fill(value --[[@as number]])
  end
end

return Tensor
