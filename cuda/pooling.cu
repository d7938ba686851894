/* Maxima and their winners. A winner depends on the maximum, so each search is a second sweep. */
#include "kernels/hmax.h"
#include "maps.cuh"

constexpr int THREADS = 256;

/* Orders units by level, row and column. */
using unit_rank = unsigned long long;
constexpr unit_rank NO_RANK = ~0ULL;

static __device__ unit_rank rank_of(int level, int row, int column) {
    return (unit_rank)level << 32 | (unit_rank)row << 16 | (unit_rank)column;
}

static __device__ st_winner winner_of(unit_rank rank) {
    if (rank == NO_RANK)
        return {ST_NO_WINNER, 0, 0};
    return {(int32_t)(rank >> 32), (uint16_t)(rank >> 16), (uint16_t)rank};
}

/* What one output unit covers of one input level. */
struct pooled_window {
    const float *top_row;
    int64_t width;
    st_span rows, columns;

    __device__ float operator()(int x) const {
        float maximum = -INFINITY;
#pragma unroll 5
        for (int y = 0; y < rows.count; y++)
            maximum = fmaxf(maximum, __ldg(top_row + y * width + x));
        return maximum;
    }

    /* For a column whose maximum reaches `cutoff`. */
    __device__ int first_row_reaching(int x, float cutoff) const {
        int found = 0;
#pragma unroll 5
        for (int y = rows.count - 1; y >= 0; y--)
            found = __ldg(top_row + y * width + x) >= cutoff ? y : found;
        return rows.first + found;
    }
};

/* The first unit of a window that reaches `cutoff`. Lanes would hold each other up if each searched
 * a column as soon as it met one, so they only note theirs, and then all search together. */
static __device__ unit_rank search_window(const pooled_window &window, int level, float cutoff) {
    int first = INT32_MAX, last = -1;
    sweep_columns(window.columns, window, [&](int x, float maximum) {
        if (maximum >= cutoff) {
            first = min(first, x);
            last = x;
        }
    });
    if (last < 0)
        return NO_RANK;
    int row = window.first_row_reaching(first, cutoff);
    int column = first;
    for (int x = first + 1; x <= last; x++) { /* a later column wins only with an earlier row */
        for (int y = window.rows.first; y < row; y++) {
            if (window.top_row[(y - window.rows.first) * window.width + x] >= cutoff) {
                row = y;
                column = x;
            }
        }
    }
    return rank_of(level, row, column);
}

static __global__ void pool_rows(const __grid_constant__ st_map input,
                                 const __grid_constant__ st_pooling pooling,
                                 const __grid_constant__ st_map output, st_contest contest) {
    const map_tile tile = sweep_tiling::own_tile(output, output.shape.features);
    const st_level &level = output.shape.level[tile.level];
    const int row = tile.row + (int)threadIdx.y;
    if (row >= level.rows)
        return;
    const bool is_inside = tile.column + (int)threadIdx.x < level.columns;
    const int column = min(tile.column + (int)threadIdx.x, level.columns - 1);
    const auto window_at = [&](int scale) {
        const st_span *spans = st_pooling_spans(&pooling, &output.shape, tile.level, scale);
        const int64_t width = input.shape.level[level.source + scale].columns;
        const int64_t plane = st_map_plane(&input, tile.view, level.source + scale, tile.feature);
        return pooled_window{contest.values + plane + spans[row].first * width, width, spans[row],
                             spans[level.rows + column]};
    };

    float maximum = -INFINITY;
    for (int scale = 0; scale < pooling.scales; scale++) {
        const pooled_window window = window_at(scale);
        sweep_columns(window.columns, window,
                      [&](int, float value) { maximum = fmaxf(maximum, value); });
    }
    const int64_t unit = st_map_plane(&output, tile.view, tile.level, tile.feature) +
                         (int64_t)row * level.columns + column;
    if (is_inside)
        contest.maxima[unit] = maximum;
    if (!contest.winners)
        return;

    unit_rank rank = NO_RANK;
    for (int scale = 0; scale < pooling.scales; scale++) {
        const bool is_open = is_inside && maximum > contest.floor && rank == NO_RANK;
        if (!__any_sync(ALL_LANES, is_open))
            break;
        const float cutoff = is_open ? st_winning_value(maximum) : NAN;
        const unit_rank found = search_window(window_at(scale), level.source + scale, cutoff);
        rank = is_open ? found : rank;
    }
    if (is_inside)
        contest.winners[unit] = winner_of(rank);
}

st_status kernel_pool(const st_map *input, const st_pooling *pooling, const st_map *output,
                      st_contest contest) {
    return launch(pool_rows, sweep_tiling::grid(output, output->shape.features),
                  dim3(WARP, SWEEP_WARPS), 0, *input, *pooling, *output, contest);
}

/* Shares out the regions of the block's feature and view among its threads. */
template <typename Visit>
static __device__ void visit_feature(const st_map &map, const st_region *regions,
                                     const float *values, Visit visit) {
    for (int level = 0; level < map.shape.levels; level++) {
        const float *plane = values + st_map_plane(&map, (int)blockIdx.y, level, (int)blockIdx.x);
        const st_region region = st_region_of(regions, &map, (int)blockIdx.x, level);
        const int width = region.columns.count, pitch = map.shape.level[level].columns;
        const int corner = region.rows.first * pitch + region.columns.first;
        for (int i = (int)threadIdx.x; i < region.rows.count * width; i += THREADS) {
            const int cell = corner + (width == pitch ? i : i / width * pitch + i % width);
            visit(level, cell, __ldg(plane + cell));
        }
    }
}

static __global__ void find_peaks(const __grid_constant__ st_map input, const st_region *regions,
                                  st_contest contest) {
    const int64_t unit = (int64_t)blockIdx.y * input.shape.features + blockIdx.x;
    float maximum = -INFINITY;
    visit_feature(input, regions, contest.values,
                  [&](int, int, float value) { maximum = fmaxf(maximum, value); });
    maximum = block_max(maximum);
    if (threadIdx.x == 0)
        contest.maxima[unit] = maximum;
    if (!contest.winners)
        return;

    const float cutoff = maximum > contest.floor ? st_winning_value(maximum) : NAN;
    unit_rank rank = NO_RANK;
    visit_feature(input, regions, contest.values, [&](int level, int cell, float value) {
        const int columns = input.shape.level[level].columns;
        if (value >= cutoff && rank == NO_RANK)
            rank = rank_of(level, cell / columns, cell % columns);
    });
    rank = block_reduce(rank, [](unit_rank a, unit_rank b) { return a < b ? a : b; });
    if (threadIdx.x == 0)
        contest.winners[unit] = winner_of(rank);
}

st_status kernel_peak(const st_map *input, const st_region *regions, st_contest contest) {
    const dim3 grid(input->shape.features, st_map_views(input));
    return launch(find_peaks, grid, THREADS, 0, *input, regions, contest);
}

static __global__ void carry_units(const __grid_constant__ st_map input, const st_winner *winners,
                                   const __grid_constant__ st_map output) {
    map_unit unit;
    if (find_own_unit(output, &unit))
        output.disparity[unit.index] =
            st_winner_disparity(&input, unit.view, unit.feature, winners[unit.index]);
}

st_status kernel_carry(const st_map *input, const st_winner *winners, const st_map *output) {
    return launch(carry_units, unit_grid(output, THREADS), THREADS, 0, *input, winners, *output);
}
