/* Lateral inhibition, with a thread for each place. */
#include "kernels/hmax.h"
#include "maps.cuh"

constexpr int THREADS = 128;

static __global__ void inhibit_places(const __grid_constant__ st_map input, float share,
                                      const __grid_constant__ st_map output) {
    const int64_t place = grid_thread();
    if (place >= input.shape.cells)
        return;
    const int level = level_of(input.shape, 1, place);
    const int64_t plane_cells = st_level_cells(&input.shape.level[level]);
    const int64_t start = st_map_plane(&input, (int)blockIdx.y, level, 0) + place -
                          input.shape.level[level].first_cell;
    const int64_t end = start + input.shape.features * plane_cells;

    float least = INFINITY, most = -INFINITY;
    for (int64_t unit = start; unit < end; unit += plane_cells) {
        least = fminf(least, input.activity[unit]);
        most = fmaxf(most, input.activity[unit]);
    }
    const float cutoff = fminf(least + share * (most - least), most);
    for (int64_t unit = start; unit < end; unit += plane_cells) {
        const bool is_weak = input.activity[unit] < cutoff;
        output.activity[unit] = is_weak ? 0 : input.activity[unit];
        if (output.disparity)
            output.disparity[unit] = is_weak ? 0 : input.disparity[unit];
    }
}

st_status kernel_inhibit(const st_map *input, float level, const st_map *output) {
    const dim3 grid((unsigned)st_parts(input->shape.cells, THREADS), st_map_views(input));
    return launch(inhibit_places, grid, THREADS, 0, *input, level, *output);
}
