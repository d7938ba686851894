---A matrix, or named columns, as CSV.
local Sheet = require "striate.storage.sheet"
local Tensor = require "striate.tensor"
local errors = require "striate.errors"
local margins = require "striate.storage.margins"
local native = require "striate.native"
local option = require "striate.option"
local variables = require "striate.storage.variables"
local warn_of_overflow = require "striate.storage.overflow"

local csv = { holds = "a tensor or a table of named columns" }

---@param value any
---@return boolean
function csv.accepts(value)
  return Tensor.is(value) or variables.accepts(value)
end

---@param value any
---@return boolean
local function is_string(value)
  return type(value) == "string"
end

---@class striate.CsvSaveOptions
---@field columns? string[]

csv.save_options = {
  columns = option.custom(
    nil,
    "which columns to write, in order; by default text, then numbers, then tensors, each by name",
    "a list of names",
    function(value)
      return option.is_list(value, is_string) and #value > 0
    end
  ),
}

---Text comes first, so that the numbers can be loaded back as a tensor.
---@param columns table<string, any>
---@return string[]
local function default_order(columns)
  local texts, numbers, tensors = {}, {}, {}
  for _, name in ipairs(variables.names(columns)) do
    local column = columns[name]
    if Tensor.is(column) then
      table.insert(tensors, name)
    else
      local first = type(column) == "table" and column[1] or column
      table.insert(type(first) == "string" and texts or numbers, name)
    end
  end
  for _, later in ipairs { numbers, tensors } do
    table.move(later, 1, #later, #texts + 1, texts)
  end
  return texts
end

---@param path string
---@param value striate.Tensor|table<string, any>
---@param options striate.CsvSaveOptions
function csv.save(path, value, options)
  local packed
  if not Tensor.is(value) then
    packed = variables.pack(value, options.columns or default_order(value))
  elseif options.columns then
    errors.raise "columns belongs to a table of named columns, as in { x = tensor, names = list }"
  else
    packed = variables.pack({ matrix = value }, { "matrix" })
    packed.handle[0].name = nil -- so that there is no header
  end
  native.call("st_csv_save", path, packed, packed.count)
end

---@class striate.CsvLoadOptions: striate.DialectOptions
---@field as? "tensor"|"columns"
---@field row_names? integer
---@field missing? boolean

csv.load_options = Sheet.with_options {
  as = option.choice({ "tensor", "columns" }, "the numbers as a matrix, or a list for each name"),
  row_names = option.custom(
    nil,
    "how many columns at the left are names; found if left out",
    "a whole number of 0 or more",
    function(value)
      return value == 0 or option.is_count(value)
    end
  ),
  missing = option.flag(false, "read empty cells and NA as NaN"),
}

---@param sheet striate.CsvSheet
---@param options striate.CsvLoadOptions
---@return striate.Tensor
local function read_tensor(sheet, options)
  local row, columns = margins.find(sheet, options)
  local tensor, overflows = sheet:tensor(row, columns, options.missing)
  warn_of_overflow("it", overflows)
  return tensor
end

---@param sheet striate.CsvSheet
---@param options striate.CsvLoadOptions
---@return table<string|integer, string[]|number[]> columns by name, or by number if they have none
local function read_columns(sheet, options)
  local header = options.header ~= false and sheet:header()
  local rows, columns = sheet:filled_rows(header and 2 or 1), {}
  for column = 1, sheet.columns do
    local name = header and header[column] or ""
    if columns[name] then
      errors.raise("line %d names two columns '%s'", sheet:line(1), name)
    end
    columns[name ~= "" and name or column] =
      sheet:list(column, rows, options.missing and 0 / 0 or nil)
  end
  return columns
end

---@param path string
---@param options striate.CsvLoadOptions
---@return striate.Tensor|table
function csv.load(path, options)
  return Sheet.read(path, options, options.as == "columns" and read_columns or read_tensor)
end

return csv
