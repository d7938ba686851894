---Reads what is to be plotted: tensors, lists, and the results of `st.eval` and `st.sweep`.
local Tensor = require "striate.tensor"
local create = require "striate.tensor.create"
local errors = require "striate.errors"
local labels = require "striate.figure.labels"

local values = {}

---@class striate.Datum
---@field value number
---@field error number?
---@field sample number[]? what `value` is the mean of

---Rows of data. The names are those that came with them.
---@class striate.Table
---@field rows striate.Datum[][]
---@field is_flat boolean whether it was one list, each item of which is now a row
---@field row_names striate.Label[]?
---@field column_names striate.Label[]?

---@param given any
---@return striate.Datum?
local function as_datum(given)
  if type(given) == "number" then
    return { value = given }
  elseif type(given) ~= "table" or Tensor.is(given) then
    return nil
  end
  for _, field in ipairs { "mean", "precision", "r", "score" } do
    if type(rawget(given, field)) == "number" then
      local spread = tonumber(rawget(given, "std"))
      return { value = given[field], error = spread, sample = rawget(given, "accuracies") }
    end
  end
end

---A score on its own stands for its classes, and a sweep for its entries.
---@param given table
---@return any[]? items, striate.Label[]? names
local function parts_of_result(given)
  local items, names = {}, rawget(given, "classes")
  if names and rawget(given, "per_class") then
    for i, name in ipairs(names) do
      items[i] = given.per_class[name]
    end
  elseif names and rawget(given, "confusion") then
    for i in ipairs(names) do
      items[i] = given.confusion:get(i, i)
    end
  elseif rawget(given, "refused") then
    names = {}
    for i, entry in ipairs(given) do
      items[i], names[i] = entry.score, entry.name
    end
  else
    return as_datum(given) and { given } or nil
  end
  return items, names
end

---@param given any
---@param what string
---@return any[] items, striate.Label[]? names
local function items_of(given, what)
  local list = Tensor.is(given) and given:totable() or given
  if type(list) ~= "table" then
    errors.raise("%s must be a list, a tensor or a score, not %s", what, errors.describe(given))
  end
  local items, names = parts_of_result(list)
  if items then
    return items, names
  end
  names = getmetatable(list) == nil and labels.keys(list) or nil
  items = {}
  for i = 1, names and #names or table.maxn(list) do
    items[i] = list[names and names[i] or i]
    if items[i] == nil then
      errors.raise("item %d of %s is nil; write 0/0 for a missing value", i, what)
    end
  end
  if #items == 0 then
    errors.raise("%s hold nothing to plot", what)
  end
  return items, names
end

---@param given any one row
---@param names striate.Label[]? of the first row's columns
---@param what string
---@return striate.Datum[] row, striate.Label[]? names
local function read_row(given, names, what)
  local items, own_names = items_of(given, what)
  if names and own_names and table.concat(names, "\0") ~= table.concat(own_names, "\0") then
    errors.raise("the rows of %s must all have the same names", what)
  end
  local row = {}
  for k, item in ipairs(items) do
    row[k] = as_datum(item)
      or errors.raise("%s must be numbers or scores, not %s", what, errors.describe(item))
  end
  return row, names or own_names
end

---@param given any
---@param what string such as "the values"
---@return striate.Table
function values.read(given, what)
  if Tensor.is(given) and given:dims() > 2 then
    errors.raise("%s must have 1 or 2 dimensions, not %d", what, given:dims())
  end
  local items, names = items_of(given, what)
  local read = { rows = {}, row_names = names, is_flat = as_datum(items[1]) ~= nil }
  for i, item in ipairs(items) do
    read.rows[i], read.column_names =
      read_row(read.is_flat and { item } or item, read.column_names, what)
  end
  return read
end

---@param read striate.Table
---@return integer columns
function values.check_even(read)
  for i, row in ipairs(read.rows) do
    if #row ~= #read.rows[1] then
      errors.raise("row %d has %d values, but row 1 has %d", i, #row, #read.rows[1])
    end
  end
  return #read.rows[1]
end

---Gives each datum the error that an option holds for it, or none if that is false.
---@param read striate.Table
---@param given any
function values.set_errors(read, given)
  if given == nil then
    return
  end
  local spreads = given and values.read(given, "the errors").rows
  for i, row in ipairs(read.rows) do
    if spreads and (#spreads ~= #read.rows or #spreads[i] ~= #row) then
      errors.raise "the errors must have the shape of the values"
    end
    for k, datum in ipairs(row) do
      datum.error = spreads and math.abs(spreads[i][k].value) or nil
    end
  end
end

---@param given any a tensor, or nested lists
---@param what string
---@return striate.Tensor matrix on the CPU
function values.matrix(given, what)
  local is_list = type(given) == "table" and getmetatable(given) == nil and given[1] ~= nil
  local matrix = is_list and create.tensor(given) or given
  if not Tensor.is(matrix) then
    errors.raise("%s must be a tensor or a list of rows, not %s", what, errors.describe(given))
  elseif matrix:dims() ~= 2 or matrix:count() == 0 then
    errors.raise("%s must be rows x columns, not %s", what, table.concat(matrix:shape(), " x "))
  end
  return matrix:to "cpu"
end

---1, 2, ..., as the names of things that have none.
---@param count integer
---@return integer[]
function values.numbered(count)
  local numbers = {}
  for i = 1, count do
    numbers[i] = i
  end
  return numbers
end

return values
