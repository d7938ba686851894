#include <png.h>

#include "io/pixels.h"

/* libpng reports a failure by a long jump, so each setjmp sits in a function that owns nothing. */
static void fail(png_structp png, png_const_charp message) {
    st_set_error("the PNG data is damaged or cut short (%s)", message);
    png_longjmp(png, 1);
}

static void ignore_warning([[maybe_unused]] png_structp png,
                           [[maybe_unused]] png_const_charp message) {
}

static st_status read_samples(png_structp png, png_infop info, st_arena *memory,
                              st_pixels *pixels) {
    static const st_color_model models[] = {ST_GREY, ST_GREY_ALPHA, ST_RGB, ST_RGB_ALPHA};
    png_read_info(png, info);
    png_set_expand(png); /* palettes, depths under 8, and transparency by colour */
    const int passes = png_set_interlace_handling(png);
    png_read_update_info(png, info);
    pixels->rows = (int)png_get_image_height(png, info);
    pixels->columns = (int)png_get_image_width(png, info);
    pixels->channels = png_get_channels(png, info);
    pixels->model = models[pixels->channels - 1];
    pixels->is_wide = png_get_bit_depth(png, info) == 16;
    pixels->orientation = 1;

    const size_t row_bytes = png_get_rowbytes(png, info);
    pixels->samples = st_arena_take(memory, pixels->rows, row_bytes);
    ST_TRY(memory->status);
    for (int pass = 0; pass < passes; pass++) {
        for (int row = 0; row < pixels->rows; row++) {
            ST_TRY(st_check_interrupt());
            png_read_row(png, pixels->samples + row * row_bytes, nullptr);
        }
    }
    return ST_OK;
}

static st_status try_reading(png_structp png, png_infop info, FILE *file, st_arena *memory,
                             st_pixels *pixels) {
    if (setjmp(png_jmpbuf(png)))
        return ST_FILE_ERROR;
    png_init_io(png, file);
    return read_samples(png, info, memory, pixels);
}

st_status st_decode_png(FILE *file, st_arena *memory, st_pixels *pixels) {
    png_structp png = png_create_read_struct(PNG_LIBPNG_VER_STRING, nullptr, fail, ignore_warning);
    png_infop info = png_create_info_struct(png);
    const st_status status = info ? try_reading(png, info, file, memory, pixels)
                                  : ST_FAIL(ST_NO_MEMORY, "out of memory");
    png_destroy_read_struct(&png, &info, nullptr);
    return status;
}

st_status st_encode_png(const st_pixels *pixels, FILE *file) {
    png_image image = {
        .version = PNG_IMAGE_VERSION,
        .width = pixels->columns,
        .height = pixels->rows,
        .format = pixels->model == ST_RGB ? PNG_FORMAT_RGB : PNG_FORMAT_GRAY,
    };
    if (!png_image_write_to_stdio(&image, file, false, pixels->samples, 0, nullptr))
        return ST_FAIL(ST_FILE_ERROR, "%s", image.message);
    return ST_OK;
}
