/* From an image of floats to a PNG file, or to pixels for drawing. */
#include <math.h>

#include "core/tensor.h"
#include "io/pixels.h"
#include "io/safe_write.h"

static st_status quantize(const st_tensor *tensor, st_arena *memory, st_pixels *pixels) {
    const int dims = tensor->dims;
    const int64_t channels = dims == 3 ? tensor->shape[0] : 1;
    if ((dims != 2 && dims != 3) || (channels != 1 && channels != 3) ||
        st_tensor_count(tensor) == 0)
        return ST_FAIL(ST_INVALID, "an image is rows x columns or 3 x rows x columns, not %s",
                       st_tensor_describe(tensor).text);
    if (tensor->shape[dims - 2] > ST_MAX_SIDE || tensor->shape[dims - 1] > ST_MAX_SIDE)
        return ST_FAIL(ST_INVALID, "an image's sides are at most %d, not %s", ST_MAX_SIDE,
                       st_tensor_describe(tensor).text);
    ST_TENSOR(image);
    ST_TRY(st_tensor_contiguous(tensor, ST_CPU, &image));
    *pixels = (st_pixels){
        .rows = (int)image->shape[dims - 2],
        .columns = (int)image->shape[dims - 1],
        .channels = (int)channels,
        .model = channels == 3 ? ST_RGB : ST_GREY,
        .samples = st_arena_take(memory, st_tensor_count(image), 1),
    };
    ST_TRY(memory->status);

    const int64_t area = (int64_t)pixels->rows * pixels->columns;
    for (int64_t channel = 0; channel < channels; channel++) {
        for (int64_t i = 0; i < area; i++) {
            const float value = image->data[channel * area + i];
            if (!isfinite(value))
                return ST_FAIL(ST_INVALID, "the image has values that are not finite");
            pixels->samples[i * channels + channel] =
                (uint8_t)lrintf(255 * fminf(fmaxf(value, 0), 1));
        }
    }
    return ST_OK;
}

static st_status write_png(FILE *file, const void *pixels) {
    return st_encode_png(pixels, file);
}

st_status st_image_write(const char *path, const st_tensor *image) {
    ST_ARENA(memory, &st_host_heap);
    st_pixels pixels;
    ST_TRY(quantize(image, &memory, &pixels));
    return st_write_safely(path, write_png, &pixels);
}

st_status st_image_pack(const st_tensor *image, uint32_t *colors) {
    ST_ARENA(memory, &st_host_heap);
    st_pixels pixels;
    ST_TRY(quantize(image, &memory, &pixels));
    const int64_t area = (int64_t)pixels.rows * pixels.columns;
    for (int64_t i = 0; i < area; i++) {
        const uint8_t *sample = pixels.samples + (i * pixels.channels);
        colors[i] = 0;
        for (int channel = 0; channel < 3; channel++)
            colors[i] = (colors[i] << 8U) | sample[channel % pixels.channels];
    }
    return ST_OK;
}
