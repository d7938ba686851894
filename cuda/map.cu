/* Checking maps, and copying values out of them. */
#include <float.h>

#include "maps.cuh"

constexpr int THREADS = 256;
constexpr int VALUES_PER_THREAD = 8;

static __global__ void inspect_values(const float *values, int64_t count, int32_t *findings) {
    const int64_t first = (int64_t)blockIdx.x * THREADS * VALUES_PER_THREAD + threadIdx.x;
    int found = 0;
#pragma unroll
    for (int i = 0; i < VALUES_PER_THREAD; i++) {
        const float value = values[blockIdx.y * count + st_min(first + i * THREADS, count - 1)];
        found |= value < 0 ? ST_FOUND_NEGATIVE : 0;
        found |= fabsf(value) > ST_LARGEST_INPUT ? ST_FOUND_HUGE : 0;
        found |= fabsf(value) <= FLT_MAX ? 0 : ST_FOUND_NOT_FINITE;
    }
    found = warp_reduce(found, [](int a, int b) { return a | b; });
    if (found && threadIdx.x % WARP == 0)
        atomicOr(&findings[blockIdx.y], found);
}

st_status kernel_inspect(const float *values, int views, int64_t count, int32_t *findings) {
    ST_TRY(check(cudaMemsetAsync(findings, 0, views * sizeof *findings)));
    const dim3 grid((unsigned)st_parts(count, THREADS * VALUES_PER_THREAD), views);
    return launch(inspect_values, grid, THREADS, 0, values, count, findings);
}

static __global__ void flatten_units(const __grid_constant__ st_map input, float gain,
                                     bool weighted, st_rows output) {
    map_unit unit;
    if (!find_own_unit(input, &unit))
        return;
    float *target = st_flat_plane(&input, output, unit.view, unit.level, unit.feature) + unit.cell;
    const float activity = input.activity[unit.index];
    *target = activity;
    if (input.disparity)
        target[st_flat_view_units(&input)] =
            gain * input.disparity[unit.index] * (weighted ? activity : 1);
}

st_status kernel_flatten(const st_map *input, float gain, bool weighted, st_rows output) {
    return launch(flatten_units, unit_grid(input, THREADS), THREADS, 0, *input, gain, weighted,
                  output);
}

static __global__ void count_active(const __grid_constant__ st_map input, const st_patch *patches,
                                    int count, int size, float threshold, int32_t *counts) {
    const int64_t i = grid_thread();
    if (i < count)
        counts[i] = st_patch_count_active(&input, &patches[i], size, threshold);
}

st_status kernel_count_active(const st_map *input, const st_patch *patches, int count, int size,
                              float threshold, int32_t *counts) {
    return launch(count_active, (unsigned)st_parts(count, WARP), WARP, 0, *input, patches, count,
                  size, threshold, counts);
}

/* A block for each patch. */
static __global__ void copy_patches(const __grid_constant__ st_map input, const float *values,
                                    const st_patch *patches, int size, float *rows) {
    const st_patch patch = patches[blockIdx.x];
    const int64_t units = (int64_t)input.shape.features * size * size;
    for (int64_t unit = threadIdx.x; unit < units; unit += blockDim.x) {
        const int64_t row = unit / size;
        const int64_t start = st_patch_row(&input, &patch, (int)(row / size), (int)(row % size));
        rows[patch.target * units + unit] = values[start + unit % size];
    }
}

st_status kernel_copy_patches(const st_map *input, const float *values, const st_patch *patches,
                              int count, int size, float *rows) {
    return launch(copy_patches, count, 2 * WARP, 0, *input, values, patches, size, rows);
}
