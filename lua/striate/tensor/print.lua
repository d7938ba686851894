---Tensors as text: aligned columns, with the middle of a large tensor left out.
local arguments = require "striate.tensor.arguments"

---@class striate.Tensor
local Tensor = require "striate.tensor.class"

local MOST_IN_FULL = 200 -- values in a tensor that is shown whole
local EDGE = 3 -- indices shown at each end of a longer dimension
local LINE_WIDTH = 100
local GAP = "..."

---The indices to show of a dimension, with GAP for those left out.
---@param size integer
---@param edge number
---@return (integer|string)[]
local function shown_indices(size, edge)
  local indices = {}
  local is_cut = size > 2 * edge + 1
  for i = 1, is_cut and edge or size do
    indices[i] = i
  end
  if is_cut then
    indices[edge + 1] = GAP
    for i = size - edge + 1, size do
      indices[#indices + 1] = i
    end
  end
  return indices
end

---Adds a tensor's lines to `lines`: rows of numbers and GAPs, or text to show as it is.
---@param tensor striate.Tensor
---@param path integer[] the indices that led to it
---@param edges number[] by the number of dimensions left
---@param lines (string|(number|string)[])[]
local function collect(tensor, path, edges, lines)
  local dims, row = tensor:dims(), {}
  if dims == 2 and #path > 0 then
    lines[#lines + 1] = ("[%s]"):format(table.concat(path, "]["))
  end
  for i, index in ipairs(shown_indices(tensor:size(1), edges[dims] or edges[#edges])) do
    if dims == 1 then
      row[i] = index == GAP and GAP or tensor[index]
    elseif index == GAP then
      lines[#lines + 1] = dims == 2 and { GAP } or GAP
    else
      path[#path + 1] = index --[[@as integer]]
      collect(tensor[index], path, edges, lines)
      path[#path] = nil
    end
  end
  if dims == 1 then
    lines[#lines + 1] = row
  end
end

---One format for all the numbers shown, so that their points line up.
---@param numbers number[]
---@return string
local function choose_format(numbers)
  local largest, are_whole = 0, true
  for _, number in ipairs(numbers) do
    if math.abs(number) < math.huge then
      largest, are_whole = math.max(largest, math.abs(number)), are_whole and number % 1 == 0
    end
  end
  if are_whole and largest < 1e9 then
    return "%.0f"
  end
  return (largest >= 1e5 or largest < 1e-2) and "%.4e" or "%.4f"
end

---@param lines (string|(number|string)[])[]
---@return string format, integer width
local function column_style(lines)
  local numbers, width = {}, 0
  for _, line in ipairs(lines) do
    for _, cell in ipairs(type(line) == "table" and line or {}) do
      if cell == GAP then
        width = #GAP
      else
        numbers[#numbers + 1] = cell
      end
    end
  end
  local format = choose_format(numbers)
  for _, number in ipairs(numbers) do
    width = math.max(width, #format:format(number))
  end
  return format, width
end

---@param row (number|string)[]
---@param format string
---@param width integer
---@return string
local function format_row(row, format, width)
  local cells, per_line = {}, math.floor(LINE_WIDTH / (width + 2))
  for i, cell in ipairs(row) do
    local text = cell == GAP and GAP or format:format(cell)
    local line_break = i > 1 and (i - 1) % per_line == 0 and "\n  " or ""
    cells[i] = line_break .. (" "):rep(width + 2 - #text) .. text
  end
  return table.concat(cells)
end

---@return string
function Tensor:__tostring()
  local heading = ("tensor of %s on %s"):format(
    arguments.describe_shape(self:shape()),
    self:device()
  )
  if self:count() == 0 then
    return heading
  end
  local edges = self:count() <= MOST_IN_FULL and { math.huge } or { EDGE, EDGE, 1 }
  local lines = {}
  collect(self:dims() == 0 and self:flatten() or self, {}, edges, lines)
  local format, width = column_style(lines)
  local text = { heading }
  for i, line in ipairs(lines) do
    text[i + 1] = type(line) == "table" and format_row(line, format, width) or line
  end
  return table.concat(text, "\n")
end
