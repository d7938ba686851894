---Sheets of a dataset's items, and of those that a query retrieves.
local arrays = require "striate.show.arrays"
local errors = require "striate.errors"
local grid = require "striate.show.grid"
local labelling = require "striate.figure.labels"
local pixels = require "striate.figure.pixels"

local datasets = {}

local THUMBNAIL = 128
local MOST_ITEMS, MOST_ROWS = 32, 16
local MISS = { 0.9, 0.35, 0 }

---@param picture striate.Tensor
---@param caption? striate.Label
---@return striate.Panel
local function thumbnail(picture, caption)
  local size = grid.within(picture, THUMBNAIL)
  -- Twice what is shown, for a zoom. Photographs at their own size would fill the memory.
  local rows = math.min(picture:size(-2), math.ceil(2 * size[1]))
  local columns = math.min(picture:size(-1), math.ceil(2 * size[2]))
  return { picture = pixels.resample(picture, rows, columns), size = size, caption = caption }
end

---@param panels striate.Panel[] gains one, or two for a pair side by side
---@param data striate.Dataset
---@param index integer
---@param options striate.ShowOptions
local function add_item(panels, data, index, options)
  local left, right = data:get(index)
  if right and options.anaglyph then
    table.insert(panels, thumbnail(arrays.anaglyph(left, right)))
    return
  end
  table.insert(panels, thumbnail(arrays.as_picture(left)))
  panels[#panels + 1] = right and thumbnail(arrays.as_picture(right))
end

---A row for each class, as long as the smallest allows.
---@param data striate.Dataset
---@param across integer items in a row
---@param options striate.ShowOptions
---@return striate.PanelSheet
local function classes_sheet(data, across, options)
  local members = labelling.groups(data.labels)
  local rows = #grid.chosen(#members, MOST_ROWS, options)
  for class = 1, rows do
    across = math.min(across, #members[class])
  end
  local panels, labels = {}, {}
  for class = 1, rows do
    labels[class] = data.labels[members[class][1]]
    for k = 1, across do
      add_item(panels, data, members[class][k], options)
    end
  end
  local note = grid.note(rows, #members, "classes") or grid.note(rows * across, data.size, "items")
  return { panels = panels, columns = #panels / rows, row_labels = labels, note = note }
end

---@param data striate.Dataset
---@param options striate.ShowOptions
---@return striate.PanelSheet
function datasets.sheet(data, options)
  local each = options.anaglyph and 1 or data.eyes
  local across = options.columns or (options.is_small and 4 or 8) / each
  local sheet
  if data.labels then
    sheet = classes_sheet(data, across, options)
  else
    local numbers, panels = grid.chosen(data.size, MOST_ITEMS, options), {}
    for _, index in ipairs(numbers) do
      add_item(panels, data, index, options)
    end
    local note = grid.note(#numbers, data.size, "items")
    sheet = { panels = panels, columns = across * each, note = note }
  end
  for k = 1, each == 2 and math.min(sheet.columns, #sheet.panels) or 0 do
    sheet.panels[k].caption = k % 2 == 1 and "left" or "right"
  end
  return sheet
end

---The queries that the options name, or else the first item of each class.
---@param data striate.Dataset
---@param options striate.ShowOptions
---@return integer[] queries, string? note
local function queries_of(data, options)
  if options.query or not data.labels then
    return grid.chosen(data.size, MOST_ROWS, options, "query")
  end
  local members, queries = labelling.groups(data.labels), {}
  for class in ipairs(grid.chosen(#members, MOST_ROWS, options)) do
    queries[class] = members[class][1]
  end
  return queries, grid.note(#queries, #members, "classes")
end

---A row for each query: the query, and then its nearest. One of another class is framed and named.
---@param result striate.RetrievalScore
---@param options striate.ShowOptions
---@return striate.PanelSheet
function datasets.retrieval_sheet(result, options)
  local data = options.data
  if not data then
    errors.raise "a retrieval needs its images, as in st.show(result, path, {data = data})"
  elseif data.size ~= #result.neighbors then
    errors.raise("the retrieval is of %d items, but data has %d", #result.neighbors, data.size)
  end
  local names = data.labels or data.names
  local queries, note = queries_of(data, options)
  local shown = math.min(#result.neighbors[1], options.columns or (options.is_small and 3 or 12))
  local sheet = { panels = {}, columns = 1 + shown, row_labels = {}, note = note }
  for row, query in ipairs(queries) do
    sheet.row_labels[row] = names[query]
    table.insert(sheet.panels, thumbnail(arrays.as_picture((data:get(query))), "query"))
    for rank = 1, shown do
      local index = result.neighbors[query][rank]
      local panel = thumbnail(arrays.as_picture((data:get(index))), rank)
      if data.labels and names[index] ~= names[query] then
        panel.frame, panel.caption = MISS, ("%d: %s"):format(rank, names[index])
      end
      table.insert(sheet.panels, panel)
    end
  end
  return sheet
end

return datasets
