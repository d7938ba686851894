#include <png.h>
#include <string.h>

#include "io/exif.h"

/* libpng reports a failure by a long jump, so each setjmp sits in a function that owns nothing. */
static void fail(png_structp png, png_const_charp message) {
    st_set_error("the PNG data is damaged or cut short (%s)", message);
    png_longjmp(png, 1);
}

/* libpng only warns as it drops damaged transparency, and as the pixels fail their checksum. */
static void fail_if_pixels_are_wrong(png_structp png, png_const_charp message) {
    if (strstr(message, "tRNS: CRC") || strstr(message, "incorrect data check"))
        fail(png, message);
}

static st_status read_orientation(png_structp png, png_infop info, st_arena *memory,
                                  st_pixels *pixels) {
    static const char prefix[6] = "Exif";
    png_uint_32 size;
    png_bytep exif;
    if (!png_get_eXIf_1(png, info, &size, &exif))
        return ST_OK;
    uint8_t *block = st_arena_take(memory, 1, sizeof prefix + size);
    ST_TRY(memory->status);
    memcpy(mempcpy(block, prefix, sizeof prefix), exif, size);
    return st_read_orientation(block, sizeof prefix + size, pixels);
}

/* libpng would make a pixel black whose colour the palette lacks. */
static st_status read_palette(png_structp png, png_infop info, st_arena *memory,
                              st_pixels *pixels) {
    png_colorp colors = nullptr;
    png_bytep alphas = nullptr;
    int alpha_count = 0;
    png_get_PLTE(png, info, &colors, &pixels->colors);
    png_get_tRNS(png, info, &alphas, &alpha_count, nullptr);
    st_color *palette = st_arena_take(memory, pixels->colors, sizeof *palette);
    ST_TRY(memory->status);
    for (int i = 0; i < pixels->colors; i++)
        palette[i] = (st_color){colors[i].red / 255.F, colors[i].green / 255.F,
                                colors[i].blue / 255.F, i < alpha_count ? alphas[i] / 255.F : 1};
    pixels->palette = palette;
    pixels->alpha = alpha_count > 0 ? ST_ALPHA : ST_NO_ALPHA;
    return ST_OK;
}

static st_status read_header(png_structp png, png_infop info, st_arena *memory, st_pixels *pixels) {
    /* Text and profiles are not wanted, and may inflate to gigabytes. */
    png_set_keep_unknown_chunks(png, PNG_HANDLE_CHUNK_NEVER, nullptr, -1);
    png_set_keep_unknown_chunks(png, PNG_HANDLE_CHUNK_AS_DEFAULT, (png_const_bytep) "eXIf", 1);
    png_set_user_limits(png, PNG_UINT_31_MAX, PNG_UINT_31_MAX); /* ours has the clearer message */
    png_read_info(png, info);
    ST_TRY(st_pixels_set_size(pixels, png_get_image_height(png, info),
                              png_get_image_width(png, info)));
    if (png_get_color_type(png, info) == PNG_COLOR_TYPE_PALETTE)
        ST_TRY(read_palette(png, info, memory, pixels));
    else
        png_set_expand(png); /* depths under 8, and transparency by colour */
    if (__BYTE_ORDER__ == __ORDER_LITTLE_ENDIAN__)
        png_set_swap(png);
    return read_orientation(png, info, memory, pixels);
}

static st_status read_samples(png_structp png, png_infop info, st_arena *memory,
                              st_pixels *pixels) {
    ST_TRY(read_header(png, info, memory, pixels));
    const int passes = png_set_interlace_handling(png);
    png_read_update_info(png, info);
    pixels->channels = png_get_channels(png, info);
    pixels->bits = png_get_bit_depth(png, info);
    pixels->model = png_get_color_type(png, info) & PNG_COLOR_MASK_COLOR ? ST_RGB : ST_GREY;
    if (png_get_color_type(png, info) & PNG_COLOR_MASK_ALPHA)
        pixels->alpha = ST_ALPHA;
    ST_TRY(st_pixels_allocate(pixels, memory));
    for (int pass = 0; pass < passes; pass++) {
        for (int row = 0; row < pixels->rows; row++) {
            ST_TRY(st_check_interrupt());
            png_read_row(png, st_pixels_row(pixels, 0, row), nullptr);
        }
    }
    return ST_OK;
}

static st_status try_reading(png_structp png, png_infop info, const st_decoding *job,
                             st_pixels *pixels) {
    if (setjmp(png_jmpbuf(png)))
        return ST_FILE_ERROR;
    png_init_io(png, job->file);
    return read_samples(png, info, job->memory, pixels);
}

st_status st_decode_png(const st_decoding *job, st_pixels *pixels) {
    png_structp png =
        png_create_read_struct(PNG_LIBPNG_VER_STRING, nullptr, fail, fail_if_pixels_are_wrong);
    png_infop info = png_create_info_struct(png);
    const st_status status =
        info ? try_reading(png, info, job, pixels) : ST_FAIL(ST_NO_MEMORY, "out of host memory");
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
