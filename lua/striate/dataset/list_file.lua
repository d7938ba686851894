---Reads a CSV list of images or pairs, and their labels.
local Sheet = require "striate.storage.sheet"
local errors = require "striate.errors"
local file = require "striate.image.file"
local lfs = require "lfs"
local listing = require "striate.dataset.listing"
local option = require "striate.option"
local spelling = require "striate.dataset.spelling"

---@class striate.ListOptions: striate.PairOptions, striate.DialectOptions
---@field image? string|integer
---@field left? string|integer
---@field right? string|integer
---@field label? string|integer|false

-- The words of a header that tell what its column holds, the surest first.
local WORDS = {
  left = { "left", "l" },
  right = { "right", "r" },
  label = { "label", "labels", "class", "category", "condition" },
}

local SAMPLED_ROWS = 20

---@class striate.List
---@field sheet striate.CsvSheet
---@field folder string with its slash, or empty
---@field header string[] empty if there is none
---@field rows integer[]

---@param list striate.List
---@param name string
---@return string
local function path_of(list, name)
  local path = file.is_path(name) and file.path(name) or name
  return path:sub(1, 1) == "/" and path or list.folder .. path
end

---@param list striate.List
---@param name string as the list has it
---@return string? path nil if there is no such file
local function locate(list, name)
  local slashed = name:gsub("\\", "/") -- from how Windows parts folders
  local forms = { name, slashed, spelling.composed(slashed), spelling.decomposed(slashed) }
  for _, form in ipairs(forms) do
    if lfs.attributes(path_of(list, form), "mode") == "file" then
      return path_of(list, form)
    end
  end
end

---@param list striate.List
---@param rows integer[]
---@return integer[] columns that name an image in one of these rows
local function image_columns(list, rows)
  local columns = {}
  for column = 1, list.sheet.columns do
    for i = 1, math.min(#rows, SAMPLED_ROWS) do
      local name = list.sheet:text(rows[i], column)
      local path = locate(list, name)
      if listing.is_image(path or name, path and "file") then
        columns[#columns + 1] = column
        break
      end
    end
  end
  return columns
end

---@param list striate.List
---@param role string the option's name
---@param choice string|integer
---@return integer
local function chosen_column(list, role, choice)
  for column = 1, list.sheet.columns do
    if choice == column or choice == list.header[column] then
      return column
    end
  end
  local advice = type(choice) == "string" and errors.suggest(choice, list.header)
    or "use 1 to " .. list.sheet.columns
  errors.raise("%s: there is no column %s; %s", role, errors.describe(choice), advice)
  return 0
end

---@param list striate.List
---@param role string
---@param columns integer[] to choose from
---@return integer? column whose header is, or else has, one of the role's words
local function named_column(list, role, columns)
  for _, pattern in ipairs { "^%s$", "%%f[%%a]%s%%f[%%A]" } do
    for _, word in ipairs(WORDS[role]) do
      for _, column in ipairs(columns) do
        if (list.header[column] or ""):lower():find(pattern:format(word)) then
          return column
        end
      end
    end
  end
end

---@param list striate.List
---@param options striate.ListOptions
---@return integer[] columns one for each eye
local function find_eyes(list, options)
  if options.image and not (options.left or options.right) then
    return { chosen_column(list, "image", options.image) }
  elseif options.left and options.right and not options.image then
    local left = chosen_column(list, "left", options.left)
    return { left, chosen_column(list, "right", options.right) }
  elseif options.image or options.left or options.right then
    errors.raise "give image for single images, or both left and right for pairs"
  end
  local columns = image_columns(list, list.rows)
  local left, right = named_column(list, "left", columns), named_column(list, "right", columns)
  if left and right then
    return { left, right }
  elseif #columns == 1 or #columns == 2 and #list.header == 0 then
    return columns
  end
  if #columns == 0 then
    errors.raise "no column names image files; see the options image, separator and skip"
  end
  local advice = "head the columns left and right, or use the option image"
  errors.raise("%d columns name images; %s", #columns, advice)
  return columns
end

---@param list striate.List
---@param eyes integer[]
---@param choice? string|integer|false
---@return integer?
local function find_label(list, eyes, choice)
  if choice ~= nil then
    return choice and chosen_column(list, "label", choice) or nil
  end
  local others = {}
  for column = 1, list.sheet.columns do
    local is_index = column == 1 and list.header[1] == "" -- as pandas and R write it
    if column ~= eyes[1] and column ~= eyes[2] and not is_index then
      others[#others + 1] = column
    end
  end
  local named = named_column(list, "label", others)
  if not named and #others > 1 then
    local advice = "head one 'label', or use the option label, which may be false"
    errors.raise("any of %d columns could hold the labels; %s", #others, advice)
  end
  return named or others[1]
end

---A mark for a missing value, such as NA, would become a class of its own.
---@param list striate.List
---@param texts string[]
local function warn_of_text_among_numbers(list, texts)
  local has_number, first_text = false, nil
  for i, text in ipairs(texts) do
    local is_number = option.is_finite(tonumber(text))
    has_number, first_text = has_number or is_number, first_text or (not is_number and i)
  end
  if has_number and first_text then
    local format = "line %d has the label '%s' among numbers, so all labels are read as text"
    errors.warn(format, list.sheet:line(list.rows[first_text]), texts[first_text])
  end
end

---@param list striate.List
---@param column integer
---@return striate.Label[]
local function read_labels(list, column)
  local sheet = list.sheet
  local labels, texts, text_of, stay_apart = sheet:list(column, list.rows), {}, {}, true
  for i, row in ipairs(list.rows) do
    texts[i] = sheet:text(row, column)
    if texts[i] == "" then
      errors.raise("line %d has no label", sheet:line(row))
    elseif texts[i] == "#N/A" or texts[i]:find "^#[%u/0]+[!?]$" then
      errors.raise("line %d has a spreadsheet's error, %s, for a label", sheet:line(row), texts[i])
    end
    -- As numbers, 1.1 and 1.10 would be one class, and NaN none.
    stay_apart = stay_apart
      and labels[i] == labels[i]
      and (text_of[labels[i]] or texts[i]) == texts[i]
    if stay_apart then
      text_of[labels[i]] = texts[i]
    end
  end
  if stay_apart and type(labels[1]) == "number" then
    return labels
  end
  warn_of_text_among_numbers(list, texts)
  return texts
end

---@param list striate.List
---@param options striate.ListOptions
---@return striate.FoundFiles
local function read_items(list, options)
  local eyes, names, paths = find_eyes(list, options), {}, {}
  for i, row in ipairs(list.rows) do
    names[i] = list.sheet:text(row, eyes[1])
    for _, column in ipairs(eyes) do
      local name = list.sheet:text(row, column)
      local path = locate(list, name)
      if not path and options.on_error ~= "skip" then
        local advice = "paths start from the list's folder"
        errors.raise("line %d: there is no file '%s'; %s", list.sheet:line(row), name, advice)
      end
      paths[#paths + 1] = path or path_of(list, name)
    end
  end
  local label = find_label(list, eyes, options.label)
  return { paths = paths, eyes = #eyes, names = names, labels = label and read_labels(list, label) }
end

---@param path string
---@param options striate.ListOptions
---@return striate.FoundFiles
return function(path, options)
  return Sheet.read(path, options, function(sheet)
    local list = { sheet = sheet, folder = path:match "^.*/" or "", header = {}, rows = {} }
    local has_header = options.header or options.header == nil and #image_columns(list, { 1 }) == 0
    list.header = has_header and sheet:header() or {}
    list.rows = sheet:filled_rows(has_header and 2 or 1)
    if #list.rows == 0 then
      errors.raise "it lists no images"
    end
    return read_items(list, options)
  end)
end
