/* From a file to an upright image of floats. A file's first bytes choose its decoder. */
#include <errno.h>
#include <string.h>

#include "core/tensor.h"
#include "io/pixels.h"

static const struct {
    const char *signature;
    st_decoder *decode;
} formats[] = {
    {"\x89PNG", st_decode_png},
    {"\xff\xd8\xff", st_decode_jpeg},
};

static st_status choose_decoder(FILE *file, st_decoder **decode) {
    char start[8] = {};
    const size_t length = fread(start, 1, sizeof start, file);
    if (ferror(file) || fseek(file, 0, SEEK_SET) != 0)
        return ST_FAIL(ST_FILE_ERROR, "%s", strerror(errno));
    if (length == 0)
        return ST_FAIL(ST_FILE_ERROR, "the file is empty");
    for (size_t i = 0; i < sizeof formats / sizeof *formats; i++) {
        if (memcmp(start, formats[i].signature, strlen(formats[i].signature)) == 0) {
            *decode = formats[i].decode;
            return ST_OK;
        }
    }
    return ST_FAIL(ST_FILE_ERROR, "it is not a PNG or JPEG image; convert it to one of those");
}

bool st_image_is_known(const char *path) {
    FILE *file = fopen(path, "rb");
    if (!file)
        return false;
    st_decoder *decode = nullptr;
    const bool is_known = choose_decoder(file, &decode) == ST_OK;
    fclose(file);
    return is_known;
}

static st_status decode_file(const char *path, st_arena *memory, st_pixels *pixels) {
    FILE *file = fopen(path, "rb");
    if (!file)
        return ST_FAIL(ST_FILE_ERROR, "%s", strerror(errno));
    st_decoder *decode = nullptr;
    st_status status = choose_decoder(file, &decode);
    if (status == ST_OK)
        status = decode(file, memory, pixels);
    fclose(file);
    return status;
}

static void scale_row(const st_pixels *pixels, int row, float *restrict values) {
    const int64_t count = (int64_t)pixels->columns * pixels->channels;
    const uint8_t *samples = pixels->samples + row * count * (pixels->is_wide ? 2 : 1);
    if (pixels->is_wide)
        for (int64_t i = 0; i < count; i++)
            values[i] = (float)(samples[2 * i] << 8 | samples[2 * i + 1]) / 65535;
    else
        for (int64_t i = 0; i < count; i++)
            values[i] = (float)samples[i] / 255;
}

/* Folds a last channel of opacity, or of inverted black ink, into the channels before it. */
static void fold_last_channel(const st_pixels *pixels, float background, float *values) {
    const int last = pixels->channels - 1;
    const float behind = pixels->model == ST_INVERTED_CMYK ? 0 : background;
    for (int column = 0; column < pixels->columns; column++, values += pixels->channels)
        for (int channel = 0; channel < last; channel++)
            values[channel] = values[channel] * values[last] + behind * (1 - values[last]);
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
    const int64_t channels = pixels->channels;
    const bool has_color = channels >= 3;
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

static st_status read_image(const char *path, const st_image_options *options, st_tensor **result) {
    ST_ARENA(memory, &st_host_heap);
    st_pixels pixels;
    ST_TRY(decode_file(path, &memory, &pixels));
    float *values = st_arena_take(&memory, pixels.columns, pixels.channels * sizeof *values);
    ST_TRY(memory.status);
    const int64_t shape[] = {options->color ? 3 : 1,
                             is_transposed(&pixels) ? pixels.columns : pixels.rows,
                             is_transposed(&pixels) ? pixels.rows : pixels.columns};
    ST_TENSOR(image);
    ST_TRY(st_tensor_new(ST_CPU, 3, shape, &image));

    const placement place = place_upright(&pixels);
    for (int row = 0; row < pixels.rows; row++) {
        scale_row(&pixels, row, values);
        if (pixels.model != ST_GREY && pixels.model != ST_RGB)
            fold_last_channel(&pixels, options->background, values);
        store_row(&pixels, values, place.column_step, image,
                  image->data + place.first + row * place.row_step);
    }
    *result = st_tensor_move(&image);
    return ST_OK;
}

st_status st_image_read(const char *path, const st_image_options *options, st_tensor **image) {
    const st_status status = read_image(path, options, image);
    if (status == ST_OK || status == ST_INTERRUPTED)
        return status;
    return ST_FAIL(status, "cannot read '%s': %s", path, st_error());
}
