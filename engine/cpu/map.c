/* Checking maps, and copying values out of them. */
#include <float.h>

#include "core/parallel.h"
#include "cpu/bands.h"
#include "cpu/simd.h"

static int32_t inspect_run(const float *values, int64_t count) {
    /* Without its sign, the bits of a float rise with its size, through infinity to NaN. */
    int32_t largest_bits = 0;
    int32_t has_negative = 0;
    for (int64_t i = 0; i < count; i++) {
        int32_t bits;
        memcpy(&bits, &values[i], sizeof bits);
        bits &= INT32_MAX;
        largest_bits = bits > largest_bits ? bits : largest_bits;
        has_negative |= values[i] < 0;
    }
    float largest;
    memcpy(&largest, &largest_bits, sizeof largest);
    return (has_negative ? ST_FOUND_NEGATIVE : 0) |
           (largest > ST_LARGEST_INPUT ? ST_FOUND_HUGE : 0) |
           (largest <= FLT_MAX ? 0 : ST_FOUND_NOT_FINITE);
}

st_status kernel_inspect(const float *values, int views, int64_t count, int32_t *findings) {
    for (int view = 0; view < views; view++)
        findings[view] = inspect_run(values + view * count, count);
    return ST_OK;
}

typedef struct {
    const st_map *input;
    float gain;
    bool weighted;
    st_rows output;
} flatten_job;

static st_status flatten_plane(const void *context, int64_t index, void *) {
    const flatten_job *job = context;
    const st_map *input = job->input;
    const band at = band_at(input, input->shape.features, ALL_ROWS, index);
    const int64_t cells = st_level_cells(&input->shape.level[at.level]);
    const int64_t plane = st_map_plane(input, at.view, at.level, at.feature);
    const float *activity = input->activity + plane;
    float *target = st_flat_plane(input, job->output, at.view, at.level, at.feature);
    memcpy(target, activity, cells * sizeof *target);
    if (!input->disparity)
        return ST_OK;
    const float *disparity = input->disparity + plane;
    const float gain = job->gain;
    const bool weighted = job->weighted;
    target += st_flat_view_units(input);
    for (int64_t i = 0; i < cells; i++)
        target[i] = gain * disparity[i] * (weighted ? activity[i] : 1);
    return ST_OK;
}

st_status kernel_flatten(const st_map *input, float gain, bool weighted, st_rows output) {
    return st_parallel_for(band_count(input, input->shape.features, ALL_ROWS), 0, flatten_plane,
                           &(flatten_job){input, gain, weighted, output});
}

st_status kernel_count_active(const st_map *input, const st_patch *patches, int count, int size,
                              float threshold, int32_t *counts) {
    for (int i = 0; i < count; i++)
        counts[i] = st_patch_count_active(input, &patches[i], size, threshold);
    return ST_OK;
}

st_status kernel_copy_patches(const st_map *input, const float *values, const st_patch *patches,
                              int count, int size, float *rows) {
    const int features = input->shape.features;
    for (const st_patch *patch = patches; patch < patches + count; patch++) {
        float *target = rows + patch->target * features * size * size;
        for (int feature = 0; feature < features; feature++)
            for (int row = 0; row < size; row++, target += size)
                memcpy(target, values + st_patch_row(input, patch, feature, row),
                       size * sizeof *target);
    }
    return ST_OK;
}
