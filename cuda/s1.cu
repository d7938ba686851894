/* Gabor filtering. A block holds a tile of the input in shared memory. Each thread makes a column
 * of places for a group of filters, so that a value that it loads serves up to sixteen products. */
#include "kernels/hmax.h"
#include "maps.cuh"

constexpr int THREAD_ROWS = 8;
constexpr int WARPS = 4;
constexpr int TILE_ROWS = THREAD_ROWS * WARPS;
constexpr int GROUP = ST_GABOR_GROUP;
using gabor_tiling = tiling<TILE_ROWS, WARP>;

/* The input under a tile, and below it as far as the filters' rows of zeros reach. */
struct tile_layout {
    int rows, columns;

    __host__ __device__ explicit tile_layout(int size)
        : rows(TILE_ROWS + (int)st_round_up(size, GROUP) - 1), columns(WARP + size - 1) {
    }
};

static __device__ void load_tile(const st_map &input, const map_tile &tile, int level,
                                 tile_layout layout, float *values) {
    const st_level &source = input.shape.level[level];
    const float *plane = input.activity + st_map_plane(&input, tile.view, level, tile.feature);
    for (int y = (int)threadIdx.y; y < layout.rows; y += WARPS) {
        const float *row = plane + (int64_t)min(tile.row + y, source.rows - 1) * source.columns;
        for (int x = (int)threadIdx.x; x < layout.columns; x += WARP)
            values[y * layout.columns + x] = __ldg(row + min(tile.column + x, source.columns - 1));
    }
}

/* 1 / E at each of the thread's places. `row_sums` is shared, with WARP values a row. */
static __device__ void find_scales(const st_gabors &gabors, tile_layout layout, const float *values,
                                   float *row_sums, float scales[THREAD_ROWS]) {
    const bool squares = gabors.normalize == ST_BY_L2;
    for (int y = (int)threadIdx.y; y < layout.rows; y += WARPS) {
        float sum = 0;
        for (int i = 0; i < gabors.size; i++) {
            const float value = values[y * layout.columns + threadIdx.x + i];
            sum += squares ? value * value : value;
        }
        row_sums[y * WARP + threadIdx.x] = sum;
    }
    __syncthreads();

    float energy[THREAD_ROWS] = {};
    const float *own = row_sums + threadIdx.y * THREAD_ROWS * WARP + threadIdx.x;
    for (int j = 0; j < gabors.size; j++) {
#pragma unroll
        for (int row = 0; row < THREAD_ROWS; row++)
            energy[row] += own[(row + j) * WARP];
    }
#pragma unroll
    for (int row = 0; row < THREAD_ROWS; row++) {
        const float divisor =
            squares ? sqrtf(energy[row]) : __fdividef(energy[row], (float)gabors.size);
        scales[row] =
            gabors.normalize == ST_BY_NONE ? 1 : __fdividef(1, fmaxf(divisor, gabors.least_energy));
    }
}

static __device__ __forceinline__ void correlate(const float4 *weights, int size, const float *own,
                                                 int pitch, float sums[GROUP][THREAD_ROWS]) {
    for (int i = 0; i < size; i++) {
        for (int j = 0; j < size; j += GROUP, weights += GROUP) {
            float column[THREAD_ROWS + GROUP - 1];
#pragma unroll
            for (int y = 0; y < THREAD_ROWS + GROUP - 1; y++)
                column[y] = own[(j + y) * pitch + i];
#pragma unroll
            for (int y = 0; y < GROUP; y++) {
                const float4 weight = __ldg(weights + y);
#pragma unroll
                for (int row = 0; row < THREAD_ROWS; row++) {
                    sums[0][row] += weight.x * column[row + y];
                    sums[1][row] += weight.y * column[row + y];
                    sums[2][row] += weight.z * column[row + y];
                    sums[3][row] += weight.w * column[row + y];
                }
            }
        }
    }
}

static __global__ void __launch_bounds__(WARP *WARPS)
    filter_tiles(const __grid_constant__ st_map input, st_gabors gabors,
                 const __grid_constant__ st_map output) {
    const map_tile tile = gabor_tiling::own_tile(output, input.shape.features);
    const st_level &level = output.shape.level[tile.level];
    const tile_layout layout(gabors.size);
    float *values = dynamic_shared<float>();
    load_tile(input, tile, level.source, layout, values);
    __syncthreads();
    float scales[THREAD_ROWS];
    find_scales(gabors, layout, values, values + layout.rows * layout.columns, scales);

    const int first_row = tile.row + (int)threadIdx.y * THREAD_ROWS;
    const int column = tile.column + (int)threadIdx.x;
    if (first_row >= level.rows || column >= level.columns)
        return;
    const float *own = values + threadIdx.y * THREAD_ROWS * layout.columns + threadIdx.x;
    float *target =
        output.activity + (int64_t)first_row * level.columns + column +
        st_map_plane(&output, tile.view, tile.level, tile.feature * gabors.orientations);
    for (int first = 0; first < gabors.orientations; first += GROUP) {
        float sums[GROUP][THREAD_ROWS] = {};
        const float *weights = gabors.filters + st_gabor_index(&gabors, first, 0, 0);
        correlate((const float4 *)weights, gabors.size, own, layout.columns, sums);
#pragma unroll
        for (int k = 0; k < GROUP; k++, target += st_level_cells(&level)) {
#pragma unroll
            for (int row = 0; row < THREAD_ROWS; row++) {
                const float response = sums[k][row] * scales[row];
                if (first + k < gabors.orientations && first_row + row < level.rows)
                    target[row * level.columns] = gabors.rectify ? fabsf(response) : response;
            }
        }
    }
}

st_status kernel_gabor(const st_map *input, const st_gabors *gabors, const st_map *output) {
    const tile_layout layout(gabors->size);
    const size_t shared_bytes = sizeof(float) * layout.rows * (layout.columns + WARP);
    return launch(filter_tiles, gabor_tiling::grid(output, input->shape.features),
                  dim3(WARP, WARPS), shared_bytes, *input, *gabors, *output);
}
