---Bars for the terminal, one to a line. gnuplot would draw only their outlines.
local axes = require "striate.plot.axes"
local text = require "striate.figure.text"

local FILLS = { "█", "▒", "▓", "░" }
local LONGEST = 50

---@param line string
---@param width integer
---@return string
local function padded(line, width)
  return line .. (" "):rep(width - text.columns(line))
end

---What follows each bar: its value, its error and its marks.
---@param bars striate.Bar[]
---@param marks striate.Mark[]
---@param name_of fun(bar: integer): string
---@return string[] notes, integer widest
local function notes_of(bars, marks, name_of)
  local notes, widest = {}, 0
  for i, bar in ipairs(bars) do
    notes[i] = ("%.3g"):format(bar.value)
      .. (bar.error > 0 and (" ± %.2g"):format(bar.error) or "")
  end
  for _, mark in ipairs(marks) do
    local rival = mark.first < mark.last and " against " .. name_of(mark.first) or ""
    notes[mark.last] = ("%s  %s%s"):format(notes[mark.last], text.line(mark.text), rival)
  end
  for _, note in ipairs(notes) do
    widest = math.max(widest, text.columns(note))
  end
  return notes, widest
end

---@param figure striate.Figure
---@param chart { bars: striate.Bar[], marks: striate.Mark[], groups: string[], series: string[], range: number[] }
return function(figure, chart)
  local each, low, high = #chart.bars / #chart.groups, unpack(chart.range)
  local names = {}
  for i, bar in ipairs(chart.bars) do
    local series = chart.series[bar.series]
    names[i] = chart.groups[math.ceil(i / each)] .. (series and " " .. series or "")
  end
  local _, name_width = figure:names(names)
  local notes, note_width = notes_of(chart.bars, chart.marks, function(bar)
    return names[bar]
  end)
  local length =
    math.max(10, math.min(LONGEST, figure.screen.columns - name_width - note_width - 3))
  local function column_of(value)
    return math.floor(length * (math.max(low, math.min(value, high)) - low) / (high - low) + 0.5)
  end

  local lines = figure.options.title and text.lines(figure.options.title) or {}
  if figure.options.ylabel then
    lines[#lines + 1] = padded("", name_width + 1) .. text.line(figure.options.ylabel)
  end
  for i, name in ipairs((figure:names(names))) do
    local bar, zero = chart.bars[i], column_of(0)
    local tip = axes.holds(bar.value) and column_of(bar.value) or zero
    local fill = FILLS[(bar.series - 1) % #FILLS + 1]:rep(math.abs(tip - zero))
    lines[#lines + 1] = ("%s %s %s"):format(
      padded(name, name_width + math.min(tip, zero)),
      fill,
      notes[i]
    )
  end
  io.stdout:write(table.concat(lines, "\n"), "\n")
  io.stdout:flush()
end
