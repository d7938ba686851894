/* Separable weighted sums: down the columns, and then along the row. */
#include "maps.cuh"

static __global__ void resample_rows(const __grid_constant__ st_map input,
                                     const __grid_constant__ st_resampling resampling,
                                     const __grid_constant__ st_map output) {
    const map_tile tile = sweep_tiling::own_tile(output, output.shape.features);
    const st_level &level = output.shape.level[tile.level];
    const int row = tile.row + (int)threadIdx.y;
    const int column = tile.column + (int)threadIdx.x;
    if (row >= level.rows)
        return;

    const int64_t row_entry = resampling.first_span[tile.level] + row;
    const int64_t column_entry =
        resampling.first_span[tile.level] + level.rows + min(column, level.columns - 1);
    const st_span down = resampling.spans[row_entry];
    const st_span across = resampling.spans[column_entry];
    const float *down_weights = resampling.weights + row_entry * resampling.taps;
    const float *across_weights = resampling.weights + column_entry * resampling.taps;
    const int64_t width = input.shape.level[level.source].columns;
    const float *source = input.activity + down.first * width +
                          st_map_plane(&input, tile.view, level.source, tile.feature);

    const auto sum_down = [&](int x) {
        float sum = 0;
        for (int tap = 0; tap < down.count; tap++)
            sum += __ldg(down_weights + tap) * __ldg(source + tap * width + x);
        return sum;
    };
    float result = 0;
    sweep_columns(across, sum_down, [&](int x, float sum) {
        result += __ldg(across_weights + x - across.first) * sum;
    });
    if (column < level.columns)
        output.activity[st_map_plane(&output, tile.view, tile.level, tile.feature) +
                        (int64_t)row * level.columns + column] = fmaxf(result, resampling.lowest);
}

st_status kernel_resample(const st_map *input, const st_resampling *resampling,
                          const st_map *output) {
    return launch(resample_rows, sweep_tiling::grid(output, output->shape.features),
                  dim3(WARP, SWEEP_WARPS), 0, *input, *resampling, *output);
}
