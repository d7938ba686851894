---The calls of Cairo, Pango and GLib that figures need. Loading them takes time, so this module is
---required only once something is drawn.
local errors = require "striate.errors"
local ffi = require "ffi"

ffi.cdef [[
  void *dlopen(const char *name, int flags);

  void g_free(void *memory);
  void g_object_unref(void *object);
  char *g_utf8_make_valid(const char *text, ptrdiff_t length);
  uint32_t g_utf8_get_char(const char *text);
  int g_unichar_iswide(uint32_t character);
  int g_unichar_iszerowidth(uint32_t character);

  void *cairo_image_surface_create(int format, int width, int height);
  void *cairo_pdf_surface_create(const char *path, double width, double height);
  void *cairo_svg_surface_create(const char *path, double width, double height);
  unsigned char *cairo_image_surface_get_data(void *surface);
  void cairo_surface_mark_dirty(void *surface);
  int cairo_surface_write_to_png(void *surface, const char *path);
  void cairo_surface_finish(void *surface);
  int cairo_surface_status(void *surface);
  void cairo_surface_destroy(void *surface);
  const char *cairo_status_to_string(int status);
  void *cairo_create(void *surface);
  void cairo_destroy(void *context);
  void cairo_set_source_rgb(void *context, double red, double green, double blue);
  void cairo_set_source_surface(void *context, void *surface, double x, double y);
  void *cairo_get_source(void *context);
  void cairo_pattern_set_filter(void *pattern, int filter);
  void cairo_move_to(void *context, double x, double y);
  void cairo_paint(void *context);
  void *cairo_font_options_create(void);
  void cairo_font_options_set_antialias(void *options, int antialias);
  void cairo_font_options_destroy(void *options);

  void *pango_cairo_font_map_get_default(void);
  void *pango_font_map_create_context(void *font_map);
  void pango_context_set_round_glyph_positions(void *context, int is_rounded);
  void pango_cairo_context_set_font_options(void *context, const void *options);
  void *pango_font_description_from_string(const char *description);
  void pango_font_description_free(void *description);
  void *pango_layout_new(void *context);
  void pango_layout_set_font_description(void *layout, const void *description);
  void pango_layout_set_text(void *layout, const char *text, int length);
  void pango_layout_get_pixel_size(void *layout, int *width, int *height);
  void pango_cairo_show_layout(void *context, void *layout);
]]

local LIBRARY = "libpangocairo-1.0.so.0" -- which brings in the other two
local RTLD_NOW, RTLD_NODELETE = 0x2, 0x1000

-- LuaJIT unloads libraries at exit, while Pango's threads may still run.
if ffi.C.dlopen(LIBRARY, RTLD_NOW + RTLD_NODELETE) == nil then
  local advice = "on Debian or Ubuntu: sudo apt install libpangocairo-1.0-0"
  errors.raise("drawing needs Pango, which is not installed; %s", advice)
end

---@type table<string, any>
local cairo = ffi.load(LIBRARY)

return cairo
