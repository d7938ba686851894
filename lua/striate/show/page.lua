---Draws a sheet as PNG, SVG or PDF.
local cairo = require "striate.figure.cairo"
local errors = require "striate.errors"
local ffi = require "ffi"
local layout = require "striate.show.layout"
local pixels = require "striate.figure.pixels"
local scratch = require "striate.figure.scratch"
local text = require "striate.figure.text"

local FONT_SIZE, MARGIN, INK = 15, 12, 0.1
local LONGEST_SIDE = 32767 -- Cairo's
local FORMAT_RGB24, FILTER_NEAREST = 1, 3

---@type striate.Medium
local MEDIUM = {
  line = 22,
  row = 1,
  gap = 6,
  scale_width = 256,
  text_width = 2000,
  label_width = 300,
  measure = function(line)
    return (text.extent(line, FONT_SIZE))
  end,
}

---@param sheet striate.PanelSheet
---@return boolean
local function is_lone_picture(sheet)
  local has_words = sheet.title or sheet.note or sheet.row_labels or sheet.panels[1].caption
  return #sheet.panels == 1 and not has_words and not sheet.scale
end

---Small panels grow by a whole number, and a sheet of huge ones shrinks. An image that is shown on
---its own keeps its pixels.
---@param sheet striate.PanelSheet
---@return number
local function natural_factor(sheet)
  local rows, columns = layout.largest_panel(sheet)
  local longest = math.max(rows, columns)
  if is_lone_picture(sheet) and longest >= 32 then
    return 1
  end
  local across = math.min(sheet.columns, #sheet.panels) * columns
  local down = math.ceil(#sheet.panels / sheet.columns) * rows
  local grown = math.max(1, math.floor(math.min(500 / longest, 1200 / across)))
  return math.min(grown, 4096 / across, 8192 / down)
end

---@param status integer
local function check(status)
  if status ~= 0 then
    errors.raise("cannot draw: %s", ffi.string(cairo.cairo_status_to_string(status)))
  end
end

---@param surface ffi.cdata*
---@return ffi.cdata*
local function adopted(surface)
  check(cairo.cairo_surface_status(ffi.gc(surface, cairo.cairo_surface_destroy)))
  return surface
end

---Frees a surface at once, since Lua's collector cannot see how large it is.
---@param surface ffi.cdata*
local function release(surface)
  cairo.cairo_surface_destroy(ffi.gc(surface, nil))
end

---@param context ffi.cdata*
---@param item striate.Item
---@param margin integer
local function draw_picture(context, item, margin)
  local colors = pixels.pack(layout.picture_of(item, 4))
  local surface = adopted(cairo.cairo_image_surface_create(FORMAT_RGB24, item.width, item.height))
  ffi.copy(cairo.cairo_image_surface_get_data(surface), colors, 4 * item.width * item.height)
  cairo.cairo_surface_mark_dirty(surface)
  cairo.cairo_set_source_surface(context, surface, margin + item.x, margin + item.y)
  cairo.cairo_pattern_set_filter(cairo.cairo_get_source(context), FILTER_NEAREST)
  cairo.cairo_paint(context)
  release(surface)
end

---@param context ffi.cdata*
---@param item striate.Item
---@param margin integer
local function draw_text(context, item, margin)
  local _, height = text.extent(item.text, FONT_SIZE)
  cairo.cairo_set_source_rgb(context, INK, INK, INK)
  local top = item.y + math.ceil((item.height - height) / 2) + 1
  cairo.cairo_move_to(context, margin + item.x, margin + top)
  cairo.pango_cairo_show_layout(context, text.layout(item.text, FONT_SIZE))
end

---@param sheet striate.PanelSheet
---@param format "png"|"svg"|"pdf"
---@param zoom? number
---@return string bytes
return function(sheet, format, zoom)
  local arranged = layout.arrange(sheet, MEDIUM, zoom or natural_factor(sheet))
  local margin = is_lone_picture(sheet) and 0 or MARGIN
  local width, height = arranged.width + 2 * margin, arranged.height + 2 * margin
  if math.max(width, height) > LONGEST_SIDE then
    errors.raise("the picture would be %.0f x %.0f pixels; use a smaller zoom", height, width)
  end
  return scratch.with_files(function(new_file)
    local path = new_file()
    local surface = adopted(
      format == "png" and cairo.cairo_image_surface_create(FORMAT_RGB24, width, height)
        or format == "svg" and cairo.cairo_svg_surface_create(path, width, height)
        or cairo.cairo_pdf_surface_create(path, width, height)
    )
    local context = ffi.gc(cairo.cairo_create(surface), cairo.cairo_destroy)
    cairo.cairo_set_source_rgb(context, 1, 1, 1)
    cairo.cairo_paint(context)
    for _, item in ipairs(arranged.items) do
      local draw = item.text and draw_text or draw_picture
      draw(context, item, margin)
    end
    cairo.cairo_destroy(ffi.gc(context, nil))
    if format == "png" then
      check(cairo.cairo_surface_write_to_png(surface, path))
    end
    cairo.cairo_surface_finish(surface)
    check(cairo.cairo_surface_status(surface))
    release(surface)
    return scratch.read(path)
  end)
end
