---Places the pictures and words of a sheet, in the pixels of a page or of a terminal.
local colorize = require "striate.image.colorize"
local create = require "striate.tensor.create"
local pixels = require "striate.figure.pixels"
local text = require "striate.figure.text"
local ticks = require "striate.figure.ticks"

---@class striate.Panel
---@field picture striate.Tensor rows x columns or 3 x rows x columns, in [0, 1], on the CPU
---@field caption? striate.Label
---@field size? number[] its rows and columns beside the other panels; the picture's if left out
---@field frame? number[] the colour of a line around it
---@field scale? striate.Scale its own

---@class striate.Scale
---@field palette string
---@field range number[]
---@field label? string

---@class striate.PanelSheet
---@field panels striate.Panel[] row by row
---@field columns integer
---@field row_labels? striate.Label[]
---@field is_seamless? boolean whether the panels touch, at the size that they have
---@field scale? striate.Scale
---@field title? string
---@field note? string

---What a sheet is drawn on.
---@class striate.Medium
---@field line integer the height of a line of text
---@field row integer text starts only at multiples of this height
---@field gap integer
---@field scale_width integer
---@field text_width number the most that a title or a note may take
---@field label_width number the same for the label of a row
---@field measure fun(line: string): number

---@class striate.Item
---@field x integer
---@field y integer
---@field width integer
---@field height integer
---@field text? string
---@field picture? striate.Tensor
---@field frame? number[]

---@class striate.Layout
---@field items striate.Item[]
---@field width integer
---@field height integer
---@field medium striate.Medium
local Layout = {}
Layout.__index = Layout

---@param item striate.Item
function Layout:add(item)
  table.insert(self.items, item)
  self.width = math.max(self.width, item.x + item.width)
  self.height = math.max(self.height, item.y + item.height)
end

---@param height number
---@return integer y the first place for text at or below `height`
function Layout:row_from(height)
  return math.ceil(height / self.medium.row) * self.medium.row
end

---@param label striate.Label
---@param place { x: number, y: number, room: number, share: number? } `share` of it lies left of x
function Layout:add_text(label, place)
  local line = text.shortened(text.line(label), place.room, self.medium.measure)
  local width = self.medium.measure(line)
  local x = math.max(0, math.floor(place.x - (place.share or 0) * width + 0.5))
  self:add { text = line, x = x, y = place.y, width = width, height = self.medium.line }
end

---@param paragraph string
---@param x integer
---@param y integer
function Layout:add_paragraph(paragraph, x, y)
  for i, line in ipairs(text.lines(paragraph)) do
    local top = y + (i - 1) * self.medium.line
    self:add_text(line, { x = x, y = top, room = self.medium.text_width - x })
  end
end

---@return integer y of the next part
function Layout:below()
  return self:row_from(self.height + self.medium.gap)
end

---@param scale striate.Scale
---@param place { x: integer, y: integer, width: integer, room: number } `room` is the label's
function Layout:add_scale(scale, place)
  local medium, low, high = self.medium, unpack(scale.range)
  local x, y, width = place.x, place.y, place.width
  local height = self:row_from(0.6 * medium.line)
  local bar = colorize(create.linspace(0, 1, 256):unsqueeze(1), {
    palette = scale.palette,
    range = { 0, 1 },
  })
  self:add { picture = bar, x = x, y = y, width = width, height = height }
  y = y + height
  local free = 0
  for _, value in ipairs(ticks.within(low, high, 6)) do
    local label, share = ("%.7g"):format(value), (value - low) / (high - low)
    local half = medium.measure(label) / 2
    local middle = math.max(half, math.min(share * width, width - half))
    if middle - half >= free and 2 * half <= width then
      self:add_text(label, { x = x + middle, y = y, room = width, share = 0.5 })
      free = middle + half + medium.gap
    end
  end
  if scale.label then
    local middle = x
      + math.max(width, math.min(medium.measure(text.line(scale.label)), place.room)) / 2
    self:add_text(scale.label, { x = middle, y = y + medium.line, room = place.room, share = 0.5 })
  end
end

---@param sheet striate.PanelSheet
---@return integer x where the panels start
function Layout:indent(sheet)
  local widest = 0
  for _, label in ipairs(sheet.row_labels or {}) do
    widest = math.max(widest, self.medium.measure(text.line(label)))
  end
  return widest > 0 and math.min(widest, self.medium.label_width) + self.medium.gap or 0
end

---@param panel striate.Panel
---@param factor number
---@return integer height, integer width
local function size_of(panel, factor)
  local size = panel.size or { panel.picture:size(-2), panel.picture:size(-1) }
  local function scaled(side)
    return math.max(1, math.floor(side * factor + 1e-6))
  end
  return scaled(size[1]), scaled(size[2])
end

---@param panels striate.Panel[] one row
---@param columns { x: integer, width: integer }[]
---@param y integer
---@param factor number
---@return integer middle the y of a line of text beside the row
function Layout:add_row(panels, columns, y, factor)
  local top, tallest = y, 0
  for k, panel in ipairs(panels) do
    tallest = math.max(tallest, (size_of(panel, factor)))
    if panel.caption then
      local room = columns[k].width
      self:add_text(panel.caption, { x = columns[k].x + room / 2, y = y, room = room, share = 0.5 })
      top = y + self.medium.line
    end
  end
  for k, panel in ipairs(panels) do
    local height, width = size_of(panel, factor)
    self:add {
      picture = panel.picture,
      frame = panel.frame,
      x = columns[k].x + math.floor((columns[k].width - width) / 2),
      y = top + math.floor((tallest - height) / 2),
      width = width,
      height = height,
    }
    if panel.scale then
      local below, room = self:row_from(top + tallest + self.medium.gap), columns[k].width
      local inset = room > 10 * self.medium.gap and self.medium.gap or 0 -- from its neighbour's numbers
      local place =
        { x = columns[k].x + inset, y = below, width = room - 2 * inset, room = room - 2 * inset }
      self:add_scale(panel.scale, place)
    end
  end
  return top + self:row_from(math.max(0, math.floor((tallest - self.medium.line) / 2)))
end

---@param sheet striate.PanelSheet
---@param indent integer
---@param factor number
function Layout:add_panels(sheet, indent, factor)
  local gap = sheet.is_seamless and 0 or self.medium.gap
  local columns, x = {}, indent
  for k = 1, math.min(sheet.columns, #sheet.panels) do
    columns[k] = { x = x, width = 0 }
    for i = k, #sheet.panels, sheet.columns do
      columns[k].width = math.max(columns[k].width, (select(2, size_of(sheet.panels[i], factor))))
    end
    x = x + columns[k].width + gap
  end
  local y = sheet.title and self.height or 0
  for row = 1, math.ceil(#sheet.panels / sheet.columns) do
    local last = math.min(row * sheet.columns, #sheet.panels)
    local panels = { unpack(sheet.panels, (row - 1) * sheet.columns + 1, last) }
    local middle = self:add_row(panels, columns, y, factor)
    if sheet.row_labels then
      local room = indent - self.medium.gap
      self:add_text(sheet.row_labels[row], { x = room, y = middle, room = room, share = 1 })
    end
    y = self:row_from(self.height + gap)
  end
end

local layout = {}

---@param sheet striate.PanelSheet
---@param medium striate.Medium
---@param factor number what the panels' sizes are multiplied by
---@return striate.Layout
function layout.arrange(sheet, medium, factor)
  local self = setmetatable({ items = {}, width = 0, height = 0, medium = medium }, Layout)
  local indent = self:indent(sheet)
  if sheet.title then
    self:add_paragraph(sheet.title, indent, 0)
  end
  self:add_panels(sheet, indent, factor)
  if sheet.scale then
    local room = medium.text_width - indent
    local width = math.min(medium.scale_width, room)
    self:add_scale(sheet.scale, { x = indent, y = self:below(), width = width, room = room })
  end
  if sheet.note then
    self:add_paragraph(sheet.note, indent, self:below())
  end
  return self
end

---The most rows and the most columns that any panel has.
---@param sheet striate.PanelSheet
---@return integer rows, integer columns
function layout.largest_panel(sheet)
  local rows, columns = 0, 0
  for _, panel in ipairs(sheet.panels) do
    local height, width = size_of(panel, 1)
    rows, columns = math.max(rows, height), math.max(columns, width)
  end
  return rows, columns
end

---An item's picture at its size, within its frame.
---@param item striate.Item
---@param thickness integer of a frame
---@return striate.Tensor
function layout.picture_of(item, thickness)
  local picture = pixels.resample(item.picture, item.height, item.width)
  local rows, columns = item.height - 2 * thickness, item.width - 2 * thickness
  if not item.frame or math.min(rows, columns) < 1 then
    return picture
  end
  local is_inside = create.zeros(item.height, item.width)
  is_inside:narrow(1, thickness + 1, rows):narrow(2, thickness + 1, columns):fill(1)
  return is_inside:where(picture, create.tensor(item.frame):reshape(3, 1, 1))
end

return layout
