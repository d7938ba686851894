---Maps: what the layers give for one image or pair.
local Tensor = require "striate.tensor"
local create = require "striate.tensor.create"
local errors = require "striate.errors"
local ffi = require "ffi"
local native = require "striate.native"
local option = require "striate.option"

local EYES = { left = 1, right = 2 }

---@class striate.Map
---@field eyes integer 2 for a pair
---@field levels integer how many scales
---@field features integer at each place
---@field shape any the engine's `st_shape`
---@field values { activity: striate.Tensor, disparity: striate.Tensor? } each eyes x units
---@field flow striate.Flow what the layers that made it hand down
local Map = { __name = "map" }
Map.__index = Map

---@param value any
---@return boolean
function Map.is(value)
  return getmetatable(value) == Map
end

---@param shape any
---@param activity striate.Tensor
---@param disparity? striate.Tensor
---@param flow? striate.Flow
---@return striate.Map
function Map.wrap(shape, activity, disparity, flow)
  return setmetatable({
    eyes = shape.eyes,
    levels = shape.levels,
    features = shape.features,
    shape = shape,
    values = { activity = activity, disparity = disparity },
    flow = flow or {},
  }, Map)
end

---@param value any
---@param name string
---@return integer[] sides features, rows and columns
local function sides_of(value, name)
  local sides = Tensor.check(value, name):shape()
  if #sides < 2 or #sides > 3 or value:count() == 0 then
    local expected = "rows x columns, or features x rows x columns"
    errors.raise("%s must be %s, not %s", name, expected, table.concat(sides, " x "))
  end
  return #sides == 2 and { 1, sides[1], sides[2] } or sides
end

---@class striate.Level
---@field activity striate.Tensor features x rows x columns
---@field disparity? striate.Tensor of the same shape
---@field spacing? number base pixels between cells; 1 if left out

---Two eyes that give the same text are laid out alike.
---@param levels striate.Level[]
---@return string
local function layout_of(levels)
  local parts = {}
  for k, level in ipairs(levels) do
    parts[k] = table.concat(sides_of(level.activity, "an image or a level's activity"), " x ")
    parts[k] = parts[k] .. (level.spacing and " at spacing " .. level.spacing or "")
  end
  return table.concat(parts, ", ")
end

---@param levels striate.Level[]
---@param eyes integer
---@return any shape
local function shape_of(levels, eyes)
  local shape = ffi.new "st_shape" --[[@as any]]
  for k, level in ipairs(levels) do
    local features, rows, columns =
      unpack(sides_of(level.activity, "an image or a level's activity"))
    if k == 1 then
      native.call("st_shape_of_image", eyes, features, rows, columns, shape)
      shape.levels, shape.cells = 0, 0 -- it is added again, with its own spacing
    elseif features ~= shape.features then
      errors.raise("level %d has %d features, but level 1 has %d", k, features, shape.features)
    end
    native.call("st_shape_add_level", shape, rows, columns, level.spacing or 1, k - 1)
  end
  shape.has_disparity = levels[1].disparity ~= nil
  return shape
end

---@param eyes striate.Level[][]
---@param field "activity"|"disparity"
---@return striate.Tensor
local function join(eyes, field)
  local parts = {}
  for _, levels in ipairs(eyes) do
    for _, level in ipairs(levels) do
      parts[#parts + 1] = level[field]:flatten()
    end
  end
  return create.cat(parts, 1):reshape(#eyes, -1)
end

---@param eyes striate.Level[][]
---@return striate.Map
local function from_levels(eyes)
  local shape = shape_of(eyes[1], #eyes)
  if eyes[2] and layout_of(eyes[1]) ~= layout_of(eyes[2]) then
    local left, right = layout_of(eyes[1]), layout_of(eyes[2])
    errors.raise("the eyes differ in size: the left is %s and the right is %s", left, right)
  end
  return Map.wrap(shape, join(eyes, "activity"), eyes[1][1].disparity and join(eyes, "disparity"))
end

---A map as it is, or an image or a pair as a map.
---@param left any
---@param right? any
---@return striate.Map
function Map.from(left, right)
  if Map.is(left) and right == nil then
    return left
  end
  return from_levels { { { activity = left } }, right ~= nil and { { activity = right } } or nil }
end

local LEVEL_OPTIONS = {
  activity = Tensor.option "features x rows x columns",
  disparity = Tensor.option "of the same shape, in base pixels",
  spacing = option.number(nil, "base pixels between cells; a single level may leave it out, for 1"),
}

---@param help string
---@return striate.Option
local function eye_option(help)
  return option.custom(nil, help, "a list of levels, as in {{activity = t}}", function(value)
    return option.is_list(value, function(level)
      return type(level) == "table" and Tensor.is(level.activity)
    end) and #value > 0
  end)
end

local MAP_OPTIONS = { left = eye_option "the levels", right = eye_option "those of a second eye" }

---Makes a map of your own arrays.
---@param given { left: striate.Level[], right: striate.Level[]? }
---@return striate.Map
function Map.new(given)
  local options = option.read("map", MAP_OPTIONS, given)
  if not options.left then
    errors.raise "a map needs a left eye, as in st.map{left = {{activity = t}}}"
  end
  local eyes = { options.left, options.right }
  for _, levels in ipairs(eyes) do
    for k, level in ipairs(levels) do
      levels[k] = option.read("a level", LEVEL_OPTIONS, level)
      if #levels > 1 and not level.spacing then
        errors.raise("level %d needs a spacing, such as map:spacing(%d), to be placed", k, k)
      end
      levels[k].spacing = level.spacing or 1
      local matches = not level.disparity
        or layout_of { { activity = level.disparity } }
          == layout_of { { activity = level.activity } }
      if (level.disparity == nil) ~= (eyes[1][1].disparity == nil) or not matches then
        errors.raise(
          "level %d: all levels or none must have disparity, shaped as their activity",
          k
        )
      end
    end
  end
  return from_levels(eyes)
end

---@param map striate.Map
---@param level any
---@return any level the engine's `st_level`
local function find_level(map, level)
  if not Map.is(map) then
    errors.raise "a map's methods are called with a colon, as in map:activity(1)"
  elseif not option.is_count(level) or level > map.levels then
    errors.raise("the map has no level %s; use 1 to %d", errors.describe(level), map.levels)
  end
  return map.shape.level[level - 1]
end

---@param map striate.Map
---@param field "activity"|"disparity"
---@param level? integer
---@param eye? "left"|"right"
---@return striate.Tensor?
local function view(map, field, level, eye)
  local found = find_level(map, level or 1)
  local index = EYES[eye or "left"]
  if not index then
    errors.raise("eye must be 'left' or 'right', not %s", errors.describe(eye))
  elseif index > map.eyes then
    errors.raise "the map has one eye, the left; give the model a pair to get a right one"
  elseif not map.values[field] then
    return nil
  end
  local first, count = map.features * found.first_cell, map.features * found.rows * found.columns
  local units = map.values[field][index]:narrow(1, first + 1, count)
  return units:reshape(map.features, found.rows, found.columns)
end

---Base pixels between the cells of a level.
---@param level? integer the first if left out
---@return number
function Map:spacing(level)
  return find_level(self, level or 1).spacing
end

---A view of one level's activity: features x rows x columns.
---@param level? integer the first if left out
---@param eye? "left"|"right" the left if left out
---@return striate.Tensor
function Map:activity(level, eye)
  return view(self, "activity", level, eye) --[[@as striate.Tensor]]
end

---x_left - x_right of each unit, in base pixels; nil if the map has no disparity.
---@param level? integer
---@param eye? "left"|"right"
---@return striate.Tensor?
function Map:disparity(level, eye)
  return view(self, "disparity", level, eye)
end

---@param result any
---@param like striate.Tensor
---@return boolean
local function has_sides_of(result, like)
  return Tensor.is(result)
    and (result:dims() == 2 or result:dims() == 3)
    and result:count() > 0
    and result:size(-2) == like:size(2)
    and result:size(-1) == like:size(3)
end

---@param value any
---@return string
function Map.describe_result(value)
  return Tensor.is(value) and table.concat(value:shape(), " x ") or errors.describe(value)
end

---@param work function
---@param given striate.Level
---@param ... any what `work` returned
---@return striate.Level
local function changed_level(work, given, ...)
  local activity, disparity = ...
  if not has_sides_of(activity, given.activity) then
    errors.blame(
      work,
      "the function must return activity of features x %d x %d, not %s",
      given.activity:size(2),
      given.activity:size(3),
      Map.describe_result(activity)
    )
  elseif select("#", ...) == 1 and activity:count() == given.activity:count() then
    disparity = given.disparity
  elseif disparity ~= nil then
    if not has_sides_of(disparity, given.activity) or disparity:count() ~= activity:count() then
      local shapes = { Map.describe_result(activity), Map.describe_result(disparity) }
      errors.blame(work, "disparity must be shaped as activity (%s), not %s", unpack(shapes))
    end
  end
  return { activity = activity, disparity = disparity, spacing = given.spacing }
end

---A map of what `work` makes of each eye and level. Rows and columns must stay as they are. If it
---returns activity alone, and as many features as it got, the disparity is kept.
---@param work fun(activity: striate.Tensor, disparity: striate.Tensor?, level: integer, eye: "left"|"right"): striate.Tensor, striate.Tensor?
---@return striate.Map
function Map:transform(work)
  find_level(self, 1)
  if type(work) ~= "function" then
    errors.raise("transform takes a function, not %s", errors.describe(work))
  end
  local eyes = {}
  for index = 1, self.eyes do
    local eye, levels = index == 1 and "left" or "right", {}
    for k = 1, self.levels do
      local activity, disparity = self:activity(k, eye), self:disparity(k, eye)
      local given = { activity = activity, disparity = disparity, spacing = self:spacing(k) }
      levels[k] = changed_level(work, given, work(activity, disparity, k, eye))
    end
    eyes[eye] = levels
  end
  return Map.new(eyes):descended_from(self)
end

---The same values, with the base and the flow of the map that they were made from.
---@param input striate.Map
---@return striate.Map
---@internal
function Map:descended_from(input)
  local shape = ffi.new("st_shape", self.shape) --[[@as any]]
  shape.base_rows, shape.base_columns = input.shape.base_rows, input.shape.base_columns
  return Map.wrap(shape, self.values.activity, self.values.disparity, input.flow)
end

---A copy that shares no values.
---@return striate.Map
function Map:clone()
  find_level(self, 1)
  local activity, disparity = self.values.activity, self.values.disparity
  return Map.wrap(self.shape, activity:clone(), disparity and disparity:clone(), self.flow)
end

---The map on a device.
---@param device striate.Device
---@return striate.Map
function Map:to(device)
  find_level(self, 1)
  local activity, disparity = self.values.activity, self.values.disparity
  return Map.wrap(self.shape, activity:to(device), disparity and disparity:to(device), self.flow)
end

---The size of a map or a vector, in words.
---@param shape any an `st_shape`
---@return string
function Map.describe_shape(shape)
  if shape.levels == 0 then
    return ("%d values"):format(tonumber(shape.length))
  end
  local first, last = shape.level[0], shape.level[shape.levels - 1]
  local text = ("%d x %d x %d"):format(shape.features, first.rows, first.columns)
  if shape.levels > 1 then
    text = ("%s to %d x %d, %d levels"):format(text, last.rows, last.columns, shape.levels)
  end
  return text .. (shape.has_disparity and ", with disparity" or "")
end

---@return string
function Map:__tostring()
  local eyes = self.eyes == 2 and "two eyes" or "one eye"
  return ("map of %s: %s"):format(eyes, Map.describe_shape(self.shape))
end

return Map
