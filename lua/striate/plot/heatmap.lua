---A matrix in colour, with names for its rows and columns.
local axes = require "striate.plot.axes"
local draw = require "striate.show.draw"
local ffi = require "ffi"
local palettes = require "striate.image.palettes"
local pixels = require "striate.figure.pixels"
local scales = require "striate.show.scales"
local styles = require "striate.plot.styles"
local ticks = require "striate.figure.ticks"
local values = require "striate.plot.values"

local MOST_PIXELS = 1000 -- along a side; a larger matrix is averaged down
local SHARP_PIXELS = 600 -- viewers of SVG and PDF would blur a cell that is a single pixel
local MOST_NAMES = 128
local MOST_NUMBERED = 16 -- rows or columns of a matrix whose cells show their values
local MOST_RULED = 32

---@class striate.Blocks
---@field names striate.Label[]
---@field places number[] their middles
---@field edges number[] between blocks

---Neighbours with one label are a block with one name. With no labels, round numbers stand in.
---@param given striate.Label[]?
---@param count integer
---@return striate.Blocks
local function blocks_of(given, count)
  if not given then
    local numbers = count <= MOST_NUMBERED and values.numbered(count) or ticks.within(1, count, 8)
    return { names = numbers, places = numbers, edges = {} }
  end
  local blocks, first = { names = {}, places = {}, edges = {} }, 1
  for i, label in ipairs(given) do
    if given[i + 1] ~= label then
      table.insert(blocks.names, label)
      table.insert(blocks.places, (first + i) / 2)
      blocks.edges[#blocks.edges + 1] = i < count and i + 0.5 or nil
      first = i + 1
    end
  end
  if #blocks.names == count or #blocks.names > MOST_RULED then
    blocks.edges = {}
  end
  return blocks
end

---Names an axis, leaving out any name that would run into the one before.
---@param figure striate.Figure
---@param axis "x"|"y"
---@param blocks striate.Blocks
---@param layout { cell: number, is_upright: boolean? }
local function name_axis(figure, axis, blocks, layout)
  local names, places = {}, {}
  for i, name in ipairs((figure:names(blocks.names))) do
    local distance = (blocks.places[i] - (places[#places] or -math.huge)) * layout.cell
    if distance >= 0.95 * figure.em then
      names[#names + 1], places[#places + 1] = name, blocks.places[i]
    end
  end
  axes.names(figure, axis, names, { places = places, is_upright = layout.is_upright })
  local rule = axis == "x" and "from first %g, graph 0 to first %g, graph 1"
    or "from graph 0, first %g to graph 1, first %g"
  for _, edge in ipairs(blocks.edges) do
    figure:add(
      "set arrow %s nohead front linewidth 1 linecolor rgb 0xFFFFFF",
      rule:format(edge, edge)
    )
  end
end

---@param figure striate.Figure
---@param picture striate.Tensor
local function draw_cells(figure, picture)
  local rows, columns = picture:size(2), picture:size(3)
  local function side(cells)
    local repeats = figure.target.format == "png" and 1 or math.floor(SHARP_PIXELS / cells)
    return math.min(cells * math.max(repeats, cells == 1 and 2 or 1), MOST_PIXELS)
  end
  local height, width = side(rows), side(columns)
  figure.binary =
    ffi.string(pixels.pack(pixels.resample(picture, height, width)), 4 * height * width)
  local dx, dy = columns / width, rows / height
  local how = "binary_file binary array=(%d, %d) format='%%4uchar' dx=%.15g dy=%.15g "
    .. "origin=(%.15g, %.15g) using 3:2:1 with rgbimage" -- the low byte, blue, is first
  table.insert(figure.parts, how:format(width, height, dx, dy, 0.5 + dx / 2, 0.5 + dy / 2))
  figure:add("set xrange [0.5:%g]; set yrange [%g:0.5]", columns + 0.5, rows + 0.5)
  figure:add("set border 15 front linewidth 0.5 linecolor rgb %d", styles.INK)
end

---@param figure striate.Figure
---@param cells striate.Tensor
---@param picture striate.Tensor
---@param format string
local function draw_numbers(figure, cells, picture, format)
  local is_dark = (0.299 * picture[1] + 0.587 * picture[2] + 0.114 * picture[3]):lt(0.55)
  for row, list in ipairs(cells:totable()) do
    for column, value in ipairs(list) do
      local style = { color = is_dark:get(row, column) == 1 and 0xFFFFFF or 0, scale = 0.85 }
      figure:label(
        value == value and format:format(value) or "",
        ("%d, %d"):format(column, row),
        style
      )
    end
  end
end

---@param figure striate.Figure
---@param scale striate.Scale
---@param box number[] its left, bottom and height
local function draw_scale(figure, scale, box)
  local stops = {}
  for i, stop in ipairs(palettes.STOPS[scale.palette]) do
    stops[i] = ("%d %g %g %g"):format(i, unpack(stop))
  end
  figure:add("set palette defined (%s)", table.concat(stops, ", "))
  figure:add("set cbrange [%.17g:%.17g]; set format cb '%%.7g'", unpack(scale.range))
  figure:add("set cbtics %.15g", ticks.step(scale.range[2] - scale.range[1], 6))
  figure:add(
    "set colorbox user origin screen %g, %g size screen %g, %g noborder",
    box[1] / figure.width,
    box[2] / figure.height,
    figure.em / figure.width,
    box[3] / figure.height
  )
  if scale.label then
    figure:add("set cblabel %s textcolor rgb %d", figure:quote(scale.label), styles.INK)
  end
  -- gnuplot draws a scale only for a plot that uses the palette.
  figure:plot({ { -1, -1, scale.range[1] } }, "using 1:2:3 with points palette")
end

---@class striate.Heatmap
---@field cells striate.Tensor
---@field rows striate.Label[]?
---@field columns striate.Label[]?
---@field scale striate.Scale
---@field format string of a cell's number

---@param figure striate.Figure
---@param heatmap striate.Heatmap
local function draw_on_page(figure, heatmap)
  local options, cells, em = figure.options, heatmap.cells, figure.em
  local rows, columns = unpack(cells:shape())
  local down, across = blocks_of(heatmap.rows, rows), blocks_of(heatmap.columns, columns)
  local has_numbers = options.numbers
  if has_numbers == nil then
    has_numbers = math.max(rows, columns) <= MOST_NUMBERED
  end
  local function length(count, blocks)
    local for_names = math.min(#blocks.names, MOST_NAMES) * 1.1 * em
    local usual = math.min(26, 8 + 4 * count) * em
    return math.max(usual, for_names, has_numbers and math.min(count, MOST_NAMES) * 2.7 * em or 0)
  end
  local width, height = length(columns, across), length(rows, down)
  local _, row_names = figure:names(down.names)
  local _, column_names = figure:names(across.names)
  local is_upright = #across.names * (column_names + em) > width
  local margins = {
    left = row_names + 1.5 * em + figure:height_of(options.ylabel),
    right = 7 * em + figure:height_of(heatmap.scale.label),
    bottom = axes.bottom_margin(figure, options.xlabel) + (is_upright and column_names - em or 0),
  }
  figure:lay_out(width, height, margins)
  width = figure.width - margins.left - margins.right
  height = figure.height - figure:top_margin() - margins.bottom

  local picture = scales.paint(cells, heatmap.scale)
  draw_cells(figure, picture)
  if has_numbers then
    draw_numbers(figure, cells, picture, heatmap.format)
  end
  name_axis(figure, "x", across, { cell = width / columns, is_upright = is_upright })
  name_axis(figure, "y", down, { cell = height / rows })
  axes.caption(figure, "x", options.xlabel)
  axes.caption(figure, "y", options.ylabel)
  draw_scale(figure, heatmap.scale, { margins.left + width + em, margins.bottom, height })
  figure:finish()
end

---gnuplot cannot shade a character, so this is a sheet of `st.show`: a strip for each block of rows.
---@param figure striate.Figure
---@param heatmap striate.Heatmap
local function draw_in_terminal(figure, heatmap)
  local picture = scales.paint(heatmap.cells, heatmap.scale)
  local sheet =
    { columns = 1, is_seamless = true, title = figure.options.title, scale = heatmap.scale }
  local blocks = blocks_of(heatmap.rows, picture:size(2))
  if heatmap.rows and #blocks.names <= MOST_RULED then
    local first = 1
    local width = math.min(2 * math.max(#blocks.names, 12), math.floor(0.7 * figure.screen.columns))
    sheet.panels, sheet.row_labels = {}, blocks.names
    for i, middle in ipairs(blocks.places) do
      local count = 2 * (middle - first) + 1
      sheet.panels[i] = { picture = picture:narrow(2, first, count), size = { 2, width } }
      first = first + count
    end
  else
    local side = math.min(figure.screen.columns, math.max(16, 2 * (figure.screen.rows - 8)))
    sheet.panels = { { picture = picture, size = { side, side } } }
  end
  draw(sheet, figure.target)
end

---@param figure striate.Figure
---@param heatmap striate.Heatmap
return function(figure, heatmap)
  local draw_on_target = figure.screen and draw_in_terminal or draw_on_page
  draw_on_target(figure, heatmap)
end
