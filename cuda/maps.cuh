/* How the blocks and threads of one launch cover all levels and views of a map. */
#pragma once

#include "kernels/map.h"
#include "reduce.cuh"

/* ---- A block for each tile of a plane ---- */

struct map_tile {
    int view, level, feature;
    int row, column; /* of its corner */
};

template <int ROWS, int COLUMNS> struct tiling {
    static __host__ __device__ int tiles_of(const st_level &level) {
        return ((level.rows + ROWS - 1) / ROWS) * ((level.columns + COLUMNS - 1) / COLUMNS);
    }

    /* `features` need not be the map's own count, for a block that makes several at once. */
    static dim3 grid(const st_map *map, int features) {
        unsigned tiles = 0;
        for (int level = 0; level < map->shape.levels; level++)
            tiles += tiles_of(map->shape.level[level]);
        return dim3(tiles * features, st_map_views(map));
    }

    static __device__ map_tile own_tile(const st_map &map, int features) {
        int index = (int)(blockIdx.x / features);
        int level = 0;
        for (; index >= tiles_of(map.shape.level[level]); level++)
            index -= tiles_of(map.shape.level[level]);
        const int across = (map.shape.level[level].columns + COLUMNS - 1) / COLUMNS;
        return {(int)blockIdx.y, level, (int)(blockIdx.x % features), index / across * ROWS,
                index % across * COLUMNS};
    }
};

/* ---- A thread for each unit ---- */

struct map_unit {
    int view, level, feature;
    int cell;      /* within its plane */
    int64_t index; /* within the map */
};

static inline dim3 unit_grid(const st_map *map, int threads) {
    return dim3((unsigned)st_parts(st_map_view_units(map), threads), st_map_views(map));
}

/* The level of the `index`th value of a view that has `features` planes at each. */
static __device__ __forceinline__ int level_of(const st_shape &shape, int64_t features,
                                               int64_t index) {
    int level = 0;
    while (level + 1 < shape.levels && index >= features * shape.level[level + 1].first_cell)
        level++;
    return level;
}

/* False for the spare threads of the last block. */
static __device__ __forceinline__ bool find_own_unit(const st_map &map, map_unit *unit) {
    const int64_t index = grid_thread();
    if (index >= st_map_view_units(&map))
        return false;
    const int level = level_of(map.shape, map.shape.features, index);
    const int cells = st_level_cells(&map.shape.level[level]);
    const int64_t in_level =
        index - (int64_t)map.shape.features * map.shape.level[level].first_cell;
    *unit = {(int)blockIdx.y, level, (int)(in_level / cells), (int)(in_level % cells),
             blockIdx.y * st_map_view_units(&map) + index};
    return true;
}

/* ---- A warp for each stretch of an output row ---- */

constexpr int SWEEP_WARPS = 8;
constexpr int SWEEP_COLUMNS = 256;
using sweep_tiling = tiling<SWEEP_WARPS, WARP>;

/* Separable windows, for a warp whose lanes have rising spans of input columns. The lanes first
 * share out `reduce_column(x)`, so that loads are coalesced and none is repeated. Then each gets
 * `use(x, value)` for the columns of its own span, in order. */
template <typename Reduce, typename Use>
static __device__ __forceinline__ void sweep_columns(st_span own, Reduce reduce_column, Use use) {
    __shared__ float of_warp[SWEEP_WARPS][SWEEP_COLUMNS];
    float *reduced = of_warp[threadIdx.y];
    const int own_end = own.first + own.count;
    const int end = warp_max(own_end);
    for (int first = __shfl_sync(ALL_LANES, own.first, 0); first < end; first += SWEEP_COLUMNS) {
        const int stop = min(first + SWEEP_COLUMNS, end);
        for (int x = first + (int)threadIdx.x; x < stop; x += WARP)
            reduced[x - first] = reduce_column(x);
        __syncwarp();
        for (int x = max(own.first, first); x < min(own_end, stop); x++)
            use(x, reduced[x - first]);
        __syncwarp();
    }
}
