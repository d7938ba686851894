---The words in a figure.
local cairo = require "striate.figure.cairo"
local ffi = require "ffi"

local text = {}

text.FONT = "Helvetica"

local CHARACTER = "[^\128-\191][\128-\191]*"
local ANTIALIAS_GREY = 2

---A label as one line of valid UTF-8, with nothing that a terminal or XML would act on.
---@param label string|number
---@return string
function text.line(label)
  local given = type(label) == "number" and ("%.14g"):format(label) or label --[[@as string]]
  local valid = cairo.g_utf8_make_valid(given, #given)
  local line = ffi.string(valid)
  cairo.g_free(valid)
  -- The control characters below and above 128, and the two code points that XML forbids.
  return (line:gsub("%c", " "):gsub("\194[\128-\159]", " "):gsub("\239\191[\190\191]", " "))
end

---@param label string
---@return string[] lines
function text.lines(label)
  local lines = {}
  for line in (label .. "\n"):gmatch "(.-)\r?\n" do
    lines[#lines + 1] = text.line(line)
  end
  return lines
end

---@param line string
---@return fun(): string?
function text.characters(line)
  return line:gmatch(CHARACTER)
end

---How many of a terminal's columns a line takes.
---@param line string
---@return integer
function text.columns(line)
  local columns = 0
  for character in text.characters(line) do
    local code = cairo.g_utf8_get_char(character)
    if cairo.g_unichar_iszerowidth(code) == 0 then
      columns = columns + (cairo.g_unichar_iswide(code) == 0 and 1 or 2)
    end
  end
  return columns
end

---A line as Pango lays it out. It is taken as it is, never as markup.
---@param line string
---@param size number of the font, in pixels
---@return ffi.cdata* layout
function text.layout(line, size)
  local context = cairo.pango_font_map_create_context(cairo.pango_cairo_font_map_get_default())
  local options = cairo.cairo_font_options_create()
  cairo.cairo_font_options_set_antialias(options, ANTIALIAS_GREY) -- no coloured fringes
  cairo.pango_cairo_context_set_font_options(context, options)
  cairo.pango_context_set_round_glyph_positions(context, false)
  local font = cairo.pango_font_description_from_string(("%s %gpx"):format(text.FONT, size))
  local layout = ffi.gc(cairo.pango_layout_new(context), cairo.g_object_unref)
  cairo.pango_layout_set_font_description(layout, font)
  cairo.pango_layout_set_text(layout, line, #line)
  cairo.pango_font_description_free(font)
  cairo.cairo_font_options_destroy(options)
  cairo.g_object_unref(context)
  return layout
end

---@param line string
---@param size number of the font
---@return integer width, integer height in the same unit
function text.extent(line, size)
  local extent = ffi.new "int[2]"
  cairo.pango_layout_get_pixel_size(text.layout(line, size), extent, extent + 1)
  return extent[0], extent[1]
end

---A line, with an ellipsis for its middle if it is wider than `width`. Names of files and classes
---tend to differ at their ends.
---@param line string
---@param width number
---@param measure fun(line: string): number
---@return string
function text.shortened(line, width, measure)
  local characters = {}
  for character in text.characters(line) do
    characters[#characters + 1] = character
  end
  local kept, result = #characters, line
  while kept > 0 and measure(result) > width do
    kept = math.min(kept - 1, math.ceil(kept * width / measure(result)))
    local tail = math.floor(kept / 2)
    result = table.concat(characters, "", 1, kept - tail)
      .. "…"
      .. table.concat(characters, "", #characters - tail + 1)
  end
  return result
end

return text
