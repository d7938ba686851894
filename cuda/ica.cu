/* A bank of filters applied product by product, for small filters and small maps. A thread gives a
 * few cells of a group of filters, so that each load serves several products. */
#include "kernels/population.h"

#include "runtime.cuh"

constexpr int THREADS = 64;
constexpr int CELLS = 4;
constexpr int GROUP = 8;

/* Each patch has its corner's value taken out. */
static __device__ __forceinline__ void add_feature(const st_filter_bank &bank, int feature,
                                                   const int (&filters)[GROUP], const float *plane,
                                                   int pitch, const int (&corners)[CELLS],
                                                   float (&sums)[GROUP][CELLS]) {
    const float *weights[GROUP];
    float corner_values[CELLS];
#pragma unroll
    for (int j = 0; j < CELLS; j++)
        corner_values[j] = plane[corners[j]];
#pragma unroll
    for (int i = 0; i < GROUP; i++) {
        const int64_t index = (int64_t)filters[i] * bank.features + feature;
        weights[i] = bank.weights + index * bank.size * bank.size;
#pragma unroll
        for (int j = 0; j < CELLS; j++)
            sums[i][j] += corner_values[j] * bank.sums[index];
    }
    for (int y = 0; y < bank.size; y++) {
        for (int x = 0; x < bank.size; x++) {
            float values[CELLS];
#pragma unroll
            for (int j = 0; j < CELLS; j++)
                values[j] = plane[corners[j] + y * pitch + x] - corner_values[j];
#pragma unroll
            for (int i = 0; i < GROUP; i++) {
                const float weight = weights[i][y * bank.size + x];
#pragma unroll
                for (int j = 0; j < CELLS; j++)
                    sums[i][j] += values[j] * weight;
            }
        }
    }
}

/* Blocks go by view, group of filters and run of cells. */
static __global__ void __launch_bounds__(THREADS)
    correlate_level(const __grid_constant__ st_map input, const st_filter_bank bank,
                    const __grid_constant__ st_map output, int level, int groups, int runs) {
    const st_level &target = output.shape.level[level];
    const int cells = st_level_cells(&target), pitch = input.shape.level[target.source].columns;
    const int first_cell = blockIdx.x % runs * THREADS * CELLS + threadIdx.x;
    const int first = blockIdx.x / runs % groups * GROUP, view = blockIdx.x / runs / groups;

    /* Past the end, the last cell and the last filter are repeated. */
    int corners[CELLS], filters[GROUP];
#pragma unroll
    for (int j = 0; j < CELLS; j++) {
        const int cell = min(first_cell + j * THREADS, cells - 1);
        corners[j] = cell / target.columns * pitch + cell % target.columns;
    }
#pragma unroll
    for (int i = 0; i < GROUP; i++)
        filters[i] = output.first_feature + min(first + i, output.shape.features - 1);

    float sums[GROUP][CELLS] = {};
    for (int feature = 0; feature < bank.features; feature++) {
        const float *plane = input.activity + st_map_plane(&input, view, target.source, feature);
        add_feature(bank, feature, filters, plane, pitch, corners, sums);
    }

    float *responses = output.activity + st_map_plane(&output, view, level, first) + first_cell;
#pragma unroll
    for (int i = 0; i < GROUP; i++)
#pragma unroll
        for (int j = 0; j < CELLS; j++)
            if (first + i < output.shape.features && first_cell + j * THREADS < cells)
                responses[(int64_t)i * cells + j * THREADS] =
                    bank.rectify ? fabsf(sums[i][j]) : sums[i][j];
}

st_status kernel_correlate(const st_map *input, const st_filter_bank *bank, const st_map *output) {
    const int groups = (int)st_parts(output->shape.features, GROUP);
    for (int level = 0; level < output->shape.levels; level++) {
        const int runs =
            (int)st_parts(st_level_cells(&output->shape.level[level]), THREADS * CELLS);
        ST_TRY(launch(correlate_level, st_map_views(output) * groups * runs, THREADS, 0, *input,
                      *bank, *output, level, groups, runs));
    }
    return ST_OK;
}
