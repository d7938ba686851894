---Tells the header and the row names of a sheet from its numbers. What is in doubt stays with the
---numbers, where it is refused if it is none.
local errors = require "striate.errors"

local margins = {}

local SUMMARIES = { total = true, totals = true, sum = true, mean = true, average = true }
local LETTER = "[%a\195-\225\227-\237]" -- the bytes that start one in UTF-8

---Whether a cell is surely a name, and not a number that is mistyped or has a unit.
---@param sheet striate.CsvSheet
---@param row integer
---@param column integer
---@return boolean
local function is_name(sheet, row, column)
  local text = sheet:text(row, column):lower()
  if sheet:is_marked_text(row, column) then
    return true
  elseif sheet:number(row, column) or sheet:is_missing(row, column) then
    return false
  elseif text:find "^[%d.,+-]*%d" then
    return text:find "[._/]%a%a" ~= nil -- as in 001.png, but not in 5 mm
  end
  local is_spreadsheet_value = text == "true" or text == "false" or text:find "^#.*[!?]$"
  return text:find(LETTER) ~= nil and not is_spreadsheet_value
end

---Whether the first row counts up by one from `column` on, as pandas names columns.
---@param sheet striate.CsvSheet
---@param column integer
---@param first integer
---@return boolean
local function counts_from(sheet, column, first)
  for place = column, sheet.columns do
    if sheet:text(1, place) ~= tostring(first + place - column) then
      return false
    end
  end
  return column < sheet.columns
end

---Whether some cells of a row or a column are names, and none is a number.
---@param sheet striate.CsvSheet
---@param top integer
---@param bottom integer
---@param left integer
---@param right integer
---@return boolean
local function are_names(sheet, top, bottom, left, right)
  local has_name = false
  for row = top, bottom do
    for column = left, right do
      if sheet:number(row, column) then
        return false
      end
      has_name = has_name or is_name(sheet, row, column)
    end
  end
  return has_name
end

---@param sheet striate.CsvSheet
---@return boolean
local function has_header(sheet)
  if are_names(sheet, 1, 1, 1, sheet.columns) then
    return true
  elseif sheet:text(1, 1) ~= "" or sheet.rows == 1 then
    return false
  end
  return counts_from(sheet, 2, 0)
    or counts_from(sheet, 2, 1)
    or are_names(sheet, 2, sheet.rows, 1, 1)
end

---@param sheet striate.CsvSheet
---@param top integer the first row of numbers
---@return integer
local function count_name_columns(sheet, top)
  local count = top > 1 and sheet:text(1, 1) == "" and 1 or 0
  while count < sheet.columns and are_names(sheet, top, sheet.rows, count + 1, count + 1) do
    count = count + 1
  end
  return count
end

---A spreadsheet saves one column with decimal commas just as it would two of whole numbers. Only a
---leading zero, as in 3,05, gives that away.
---@param sheet striate.CsvSheet
local function check_not_one_column(sheet)
  local suspect
  for row = 1, sheet.columns == 2 and sheet.rows or 0 do
    if not (sheet:text(row, 1):find "^%-?%d+$" and sheet:text(row, 2):find "^%d+$") then
      return
    end
    suspect = suspect or sheet:text(row, 2):find "^0%d" and row
  end
  if suspect then
    local advice = "use separator = ';' if so, or else ','"
    errors.raise("line %d may be one number with a decimal comma; %s", sheet:line(suspect), advice)
  end
end

---@param sheet striate.CsvSheet
local function warn_of_summary(sheet)
  local name = sheet:text(sheet.rows, 1)
  if SUMMARIES[name:lower():match "(%a+):?$"] then
    errors.warn("line %d, '%s', is read as a row like the others", sheet:line(sheet.rows), name)
  end
end

---@param sheet striate.CsvSheet
---@param options striate.CsvLoadOptions
---@return integer row the first with numbers
---@return integer[] columns those with numbers
function margins.find(sheet, options)
  local top = (options.header or options.header == nil and has_header(sheet)) and 2 or 1
  local left = 1 + (options.row_names or count_name_columns(sheet, top))
  if not options.separator then
    check_not_one_column(sheet)
  end
  if options.header == nil and top == 2 then
    sheet:header() -- which refuses a short one
  elseif options.header == nil and sheet.rows > 1 then
    if counts_from(sheet, left, 0) or left > 1 and counts_from(sheet, left, 1) then
      local advice = "if it is a header, use header = true"
      errors.warn("line %d counts up, and is read as numbers; %s", sheet:line(1), advice)
    end
  end
  warn_of_summary(sheet)
  local columns = {}
  for column = left, sheet.columns do
    if top == 1 or not are_names(sheet, top, sheet.rows, column, column) then
      columns[#columns + 1] = column
    end
  end
  return top, columns
end

return margins
