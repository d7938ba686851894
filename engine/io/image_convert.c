/* From stored samples to an upright image of floats, a row at a time. */
#include <math.h>
#include <string.h>

#include "io/numbers.h"
#include "io/pixels.h"

constexpr int PALETTE_CHANNELS = 4;

static void unpack_bits(const uint8_t *bytes, unsigned bits, int count, float *restrict values) {
    uint32_t held = 0;
    unsigned held_bits = 0;
    for (int i = 0; i < count; i++) {
        for (; held_bits < bits; held_bits += 8)
            held = held << 8U | *bytes++;
        held_bits -= bits;
        values[i] = (float)(held >> held_bits & ((1U << bits) - 1));
    }
}

static void read_samples(const st_pixels *pixels, int plane, int row, int count, float *values) {
    const uint8_t *samples = st_pixels_row(pixels, plane, row);
    if (pixels->bits % 8 != 0)
        unpack_bits(samples, pixels->bits, count, values);
    else
        st_numbers_to_floats(st_number_type_of(pixels->kind, pixels->bits / 8), samples, count,
                             values);
}

static void read_planes(const st_pixels *pixels, int row, float *spare, float *values) {
    for (int channel = 0; channel < pixels->channels; channel++) {
        read_samples(pixels, channel, row, pixels->columns, spare);
        for (int column = 0; column < pixels->columns; column++)
            values[column * pixels->channels + channel] = spare[column];
    }
}

static st_status read_by_palette(const st_pixels *pixels, int row, float *spare, float *values) {
    read_samples(pixels, 0, row, pixels->columns, spare);
    for (int column = 0; column < pixels->columns; column++, values += PALETTE_CHANNELS) {
        const int index = (int)spare[column];
        if (index >= pixels->colors)
            return ST_FAIL(ST_FILE_ERROR, "it is damaged: a pixel has colour %d of a palette of %d",
                           index + 1, pixels->colors);
        memcpy(values, &pixels->palette[index], sizeof(st_color));
    }
    return ST_OK;
}

/* Brings the whole range of an integer type to 0..1. */
static void scale(const st_pixels *pixels, int count, float *values) {
    const double levels = ldexp(1, pixels->bits);
    const float least = pixels->kind == 'i' ? (float)(-levels / 2) : 0;
    const float range = pixels->maximum ? (float)pixels->maximum : (float)(levels - 1);
    for (int i = 0; i < count; i++)
        values[i] = (values[i] - least) / range;
}

/* Gives the channels of each pixel together. `spare` has room for one channel. */
static st_status read_row(const st_pixels *pixels, int row, float *spare, float *values) {
    if (pixels->palette)
        return read_by_palette(pixels, row, spare, values);
    const int count = pixels->columns * pixels->channels;
    if (pixels->is_planar)
        read_planes(pixels, row, spare, values);
    else
        read_samples(pixels, 0, row, count, values);
    if (pixels->kind != 'f')
        scale(pixels, count, values);
    return ST_OK;
}

static int row_channels(const st_pixels *pixels) {
    return pixels->palette ? PALETTE_CHANNELS : pixels->channels;
}

/* Leaves the grey, or the red, green and blue, that one sees in the pixel's first channels. */
static void flatten_pixel(const st_pixels *pixels, float background, float *pixel) {
    const int stored = st_model_channels(pixels->model);
    const float alpha = pixels->alpha == ST_NO_ALPHA ? 1 : pixel[stored];
    for (int channel = 0; channel < stored; channel++) {
        if (pixels->alpha == ST_PREMULTIPLIED_ALPHA && alpha != 0)
            pixel[channel] /= alpha;
        if (pixels->is_inverted)
            pixel[channel] = 1 - pixel[channel];
    }
    const float left_by_black = pixels->model == ST_CMYK ? pixel[3] : 1;
    for (int channel = 0; channel < (pixels->model == ST_GREY ? 1 : 3); channel++)
        pixel[channel] = pixel[channel] * left_by_black * alpha + background * (1 - alpha);
}

static void flatten_row(const st_pixels *pixels, float background, float *values) {
    if (pixels->alpha == ST_NO_ALPHA && !pixels->is_inverted && pixels->model != ST_CMYK)
        return;
    for (int column = 0; column < pixels->columns; column++, values += row_channels(pixels))
        flatten_pixel(pixels, background, values);
}

/* Where stored pixel (row, column) belongs in a plane of the upright image. */
typedef struct {
    int64_t first, row_step, column_step;
} placement;

static bool is_transposed(const st_pixels *pixels) {
    return pixels->orientation >= 5;
}

static placement place_upright(const st_pixels *pixels) {
    placement place = {0, pixels->columns, 1};
    if (is_transposed(pixels))
        place = (placement){0, 1, pixels->rows};
    const int orientation = pixels->orientation;
    if (orientation == 3 || orientation == 4 || orientation == 6 || orientation == 7) {
        place.first += (pixels->rows - 1) * place.row_step;
        place.row_step = -place.row_step;
    }
    if (orientation == 2 || orientation == 3 || orientation == 7 || orientation == 8) {
        place.first += (pixels->columns - 1) * place.column_step;
        place.column_step = -place.column_step;
    }
    return place;
}

static void store_row(const st_pixels *pixels, const float *values, int64_t step,
                      const st_tensor *image, float *target) {
    const int64_t channels = row_channels(pixels);
    const bool has_color = pixels->model != ST_GREY;
    if (has_color && image->shape[0] == 1) {
        /* 0.299 R + 0.587 G + 0.114 B, in a form that leaves a grey pixel exactly as it is. */
        for (int column = 0; column < pixels->columns; column++, values += channels)
            target[column * step] =
                values[1] + 0.299F * (values[0] - values[1]) + 0.114F * (values[2] - values[1]);
        return;
    }
    for (int feature = 0; feature < image->shape[0]; feature++, target += image->stride[0])
        for (int column = 0; column < pixels->columns; column++)
            target[column * step] = values[column * channels + (has_color ? feature : 0)];
}

void st_pixels_shape(const st_pixels *pixels, const st_image_options *options, int64_t shape[3]) {
    shape[0] = options->color ? 3 : 1;
    shape[1] = is_transposed(pixels) ? pixels->columns : pixels->rows;
    shape[2] = is_transposed(pixels) ? pixels->rows : pixels->columns;
}

st_status st_pixels_to_image(const st_pixels *pixels, const st_image_options *options,
                             st_tensor **result) {
    ST_ARENA(memory, &st_host_heap);
    float *spare = st_arena_take(&memory, pixels->columns, sizeof *spare);
    float *values = st_arena_take(&memory, pixels->columns, row_channels(pixels) * sizeof *values);
    ST_TRY(memory.status);
    int64_t shape[3];
    st_pixels_shape(pixels, options, shape);
    ST_TENSOR(image);
    ST_TRY(st_tensor_new(ST_CPU, 3, shape, &image));

    const placement place = place_upright(pixels);
    for (int row = 0; row < pixels->rows; row++) {
        ST_TRY(st_check_interrupt());
        ST_TRY(read_row(pixels, row, spare, values));
        flatten_row(pixels, options->background, values);
        store_row(pixels, values, place.column_step, image,
                  image->data + place.first + row * place.row_step);
    }
    *result = st_tensor_move(&image);
    return ST_OK;
}
