---The cells of a CSV file. Rows and columns count from 1, without the blank ones around them.
local Tensor = require "striate.tensor"
local errors = require "striate.errors"
local ffi = require "ffi"
local native = require "striate.native"
local option = require "striate.option"

local C = native.C

---@class striate.CsvSheet
---@field handle ffi.cdata*
---@field kept? ffi.cdata*
---@field rows integer
---@field columns integer
local Sheet = {}
Sheet.__index = Sheet

---@class striate.DialectOptions
---@field separator? string
---@field decimal? "."|","
---@field skip? integer
---@field header? boolean

---Adds the options that every reader of CSV takes.
---@param options table<string, striate.Option>
---@return table<string, striate.Option>
function Sheet.with_options(options)
  local function one_of(characters)
    return function(value)
      return type(value) == "string" and #value == 1 and characters:find(value, 1, true) ~= nil
    end
  end
  options.header = option.flag(nil, "whether the first row names the columns; found if left out")
  options.skip = option.count(nil, "lines to pass over first, such as a title")
  options.separator = option.custom(
    nil,
    "what parts the cells; found if left out",
    "',', ';', '\\t', '|' or ' '",
    one_of ",;\t| "
  )
  options.decimal =
    option.custom(nil, "the decimal mark; found if left out", "'.' or ','", one_of ".,")
  return options
end

---Calls `work` with the file's sheet, and starts every message with the file's name.
---@generic T
---@param path string
---@param options striate.DialectOptions
---@param work fun(sheet: striate.CsvSheet, options: any): T
---@return T
function Sheet.read(path, options, work)
  local dialect = ffi.new("st_csv_dialect", {
    separator = options.separator and options.separator:byte(),
    decimal = options.decimal and options.decimal:byte(),
    skip = options.skip,
  })
  return errors.about(("'%s'"):format(path), function()
    local handle = native.create("st_sheet", "st_sheet_open", path, dialect)
    local rows, columns = tonumber(C.st_sheet_rows(handle)), tonumber(C.st_sheet_columns(handle))
    local sheet = setmetatable({ handle = handle, rows = rows, columns = columns }, Sheet)
    local succeeded, result = pcall(work, sheet, options)
    C.st_sheet_free(ffi.gc(handle, nil))
    if not succeeded then
      error(result, 0)
    end
    return result
  end)
end

---@param row integer
---@return integer line of the file
function Sheet:line(row)
  return tonumber(C.st_sheet_line(self.handle, row - 1)) --[[@as integer]]
end

---@param row integer
---@param column integer
---@return string
function Sheet:text(row, column)
  return ffi.string(C.st_sheet_text(self.handle, row - 1, column - 1))
end

local number = ffi.new "double[1]"

---@param row integer
---@param column integer
---@return number? nil if the cell is none
function Sheet:number(row, column)
  return C.st_sheet_number(self.handle, row - 1, column - 1, number) ~= 0 and number[0] or nil
end

---@param row integer
---@param column integer
---@return boolean
function Sheet:is_missing(row, column)
  return C.st_sheet_is_missing(self.handle, row - 1, column - 1) ~= 0
end

---Whether a cell has the apostrophe that keeps it text in a spreadsheet.
---@param row integer
---@param column integer
---@return boolean
function Sheet:is_marked_text(row, column)
  return C.st_sheet_is_marked_text(self.handle, row - 1, column - 1) ~= 0
end

---Whether a number would lose something: the zeros of 007, or the last of very many digits.
---@param text string
---@param value number
---@return boolean
local function is_code(text, value)
  local is_long = value >= 2 ^ 53 and text:find "^%d+$" ~= nil
  return text:find "^0%d" ~= nil or is_long and ("%.0f"):format(value) ~= text
end

---The cells of a column: as numbers if all are, or else as text. A column with a code is text.
---@param column integer
---@param rows integer[]
---@param missing? number what stands for a missing number; without it, the column is text
---@return string[]|number[]
function Sheet:list(column, rows, missing)
  local texts, numbers, are_numbers = {}, {}, true
  for i, row in ipairs(rows) do
    texts[i] = self:text(row, column)
    numbers[i] = self:number(row, column) or self:is_missing(row, column) and missing
    are_numbers = are_numbers and numbers[i] and not is_code(texts[i], numbers[i])
  end
  return are_numbers and numbers or texts
end

---The first row, which must reach the last column.
---@return string[]
function Sheet:header()
  local names, line = {}, self:line(1)
  for column = 1, self.columns do
    names[column] = self:text(1, column)
  end
  if names[self.columns] == "" then
    errors.raise(
      "line %d names fewer columns than the %d that others have; if it is a title, use skip = %d, "
        .. "and for one column with decimal commas, separator = ';'",
      line,
      self.columns,
      line
    )
  end
  return names
end

---@param first integer
---@return integer[] rows from `first` on that are not blank
function Sheet:filled_rows(first)
  local rows = {}
  for row = first, self.rows do
    for column = 1, self.columns do
      if self:text(row, column) ~= "" or self:is_marked_text(row, column) then
        rows[#rows + 1] = row
        break
      end
    end
  end
  return rows
end

---The numbers of some columns, from one row on.
---@param row integer
---@param columns integer[]
---@param allow_missing boolean
---@return striate.Tensor tensor, ffi.cdata* overflows
function Sheet:tensor(row, columns, allow_missing)
  local places = ffi.new("int64_t[?]", #columns)
  for i, column in ipairs(columns) do
    places[i - 1] = column - 1
  end
  local part = ffi.new("st_sheet_part", row - 1, places, #columns, allow_missing)
  self.kept = places -- `part` points to them
  local overflows = ffi.new "int64_t[1]"
  local tensor = Tensor.result("st_sheet_tensor", self, part, overflows)
  return tensor, overflows[0]
end

return Sheet
