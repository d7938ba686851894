/* One small system of equations for each query, in double, by one block. The system lies in shared
 * memory if it is small, and otherwise in a place of the block's own in the card's memory. */
#include "kernels/manifold.h"

#include "heap.cuh"
#include "reduce.cuh"

constexpr int SIDE = 16; /* of a block */
constexpr int SHARE = 3; /* a thread sums SHARE x SHARE products, so it loads less than it uses */
constexpr int TILE = SIDE * SHARE; /* of the Gram matrix */
constexpr int MOST_SHARED_NEIGHBORS = 64;
constexpr int BLOCKS_A_MULTIPROCESSOR = 4;
/* For each multiprocessor, so that Ctrl-C is seen in time. */
constexpr int PRODUCTS_A_LAUNCH = 1 << 30;

struct neighborhood {
    st_matrix points;
    const float *centre;
    const int32_t *indices;
    int count;
};

using offset_tile = double[TILE][SIDE + 1];

/* SIDE columns of the offsets of TILE neighbours, with zeros beyond the ends. */
static __device__ __forceinline__ void load_offsets(const neighborhood &near, int first_neighbor,
                                                    int64_t first_column, offset_tile &tile) {
    const int64_t column = first_column + threadIdx.x;
#pragma unroll
    for (int part = 0; part < SHARE; part++) {
        const int row = part * SIDE + (int)threadIdx.y;
        double offset = 0;
        if (first_neighbor + row < near.count && column < near.points.columns) {
            const int64_t at = near.indices[first_neighbor + row] * near.points.pitch + column;
            offset = (double)((const float *)near.points.values)[at] - near.centre[column];
        }
        tile[row][threadIdx.x] = offset;
    }
}

/* One tile of the Gram matrix, whose rows have room for one more value. */
static __device__ void sum_gram_tile(const neighborhood &near, int top, int left, double *system) {
    __shared__ offset_tile of_rows, of_others;
    const offset_tile &of_columns = left == top ? of_rows : of_others;
    double sums[SHARE][SHARE] = {};
    for (int64_t first = 0; first < near.points.columns; first += SIDE) {
        __syncthreads();
        load_offsets(near, top, first, of_rows);
        if (left != top)
            load_offsets(near, left, first, of_others);
        __syncthreads();
#pragma unroll 4
        for (int depth = 0; depth < SIDE; depth++)
#pragma unroll
            for (int y = 0; y < SHARE; y++)
#pragma unroll
                for (int x = 0; x < SHARE; x++)
                    sums[y][x] += of_rows[y * SIDE + threadIdx.y][depth] *
                                  of_columns[x * SIDE + threadIdx.x][depth];
    }
#pragma unroll
    for (int y = 0; y < SHARE; y++)
#pragma unroll
        for (int x = 0; x < SHARE; x++) {
            const int64_t i = top + y * SIDE + threadIdx.y, j = left + x * SIDE + threadIdx.x;
            if (i < near.count && j < near.count)
                system[i * (near.count + 1) + j] = sums[y][x];
        }
}

/* Gauss and Jordan's elimination, which needs one barrier a column and no second sweep. The matrix
 * is positive definite, so it needs no pivoting either. Only its diagonal is left valid. */
static __device__ void eliminate(double *system, int64_t k) {
    for (int64_t pivot = 0; pivot < k; pivot++) {
        const double *pivot_row = system + pivot * (k + 1);
        const double inverse = 1 / pivot_row[pivot];
        for (int64_t i = threadIdx.y; i < k; i += SIDE) {
            double *row = system + i * (k + 1);
            const double factor = row[pivot] * inverse;
            for (int64_t j = pivot + 1 + threadIdx.x; j <= k && i != pivot; j += SIDE)
                row[j] -= factor * pivot_row[j];
        }
        __syncthreads();
    }
}

static __device__ void solve(double *system, int64_t k, double regularizer, double *weights) {
    const int64_t thread = threadIdx.y * SIDE + threadIdx.x, threads = (int64_t)SIDE * SIDE;
    const int64_t pitch = k + 1;
    if (system[0] == 0) {
        for (int64_t i = thread; i < k; i += threads)
            weights[i] = i == 0;
        return;
    }
    double trace = 0, sum = 0;
    for (int64_t i = thread; i < k; i += threads)
        trace += system[i * pitch + i];
    trace = block_sum(trace);
    for (int64_t i = thread; i < k; i += threads) {
        system[i * pitch + i] += regularizer * trace;
        system[i * pitch + k] = 1;
    }
    __syncthreads();
    eliminate(system, k);
    for (int64_t i = thread; i < k; i += threads)
        sum += system[i * pitch + k] / system[i * pitch + i];
    sum = block_sum(sum);
    for (int64_t i = thread; i < k; i += threads)
        weights[i] = system[i * pitch + k] / system[i * pitch + i] / sum;
}

static __global__ void __launch_bounds__(SIDE *SIDE)
    weigh_neighbors(st_matrix queries, st_matrix points, st_neighbors found, double regularizer,
                    double *systems, double *weights) {
    const int64_t k = found.count;
    double *system = systems ? systems + blockIdx.x * k * (k + 1) : dynamic_shared<double>();
    for (int64_t query = blockIdx.x; query < queries.rows; query += gridDim.x) {
        const neighborhood near = {points, (const float *)queries.values + query * queries.pitch,
                                   found.indices + query * k, found.count};
        for (int top = 0; top < k; top += TILE)
            for (int left = 0; left < k; left += TILE)
                sum_gram_tile(near, top, left, system);
        __syncthreads();
        solve(system, k, regularizer, weights + query * k);
    }
}

st_status kernel_local_weights(st_matrix queries, st_matrix points, st_neighbors found,
                               double regularizer, double *weights) {
    const int64_t k = found.count, products = k * k * (points.columns + k);
    const int64_t step = card.multiprocessors * st_parts(PRODUCTS_A_LAUNCH, products);
    const int64_t blocks =
        st_min(st_min(queries.rows, step), (int64_t)BLOCKS_A_MULTIPROCESSOR * card.multiprocessors);
    const size_t system_bytes = k * (k + 1) * sizeof(double);
    const bool is_shared = k <= MOST_SHARED_NEIGHBORS;
    ST_ARENA(scratch, &device_heap);
    double *systems = is_shared ? nullptr : (double *)st_arena_take(&scratch, blocks, system_bytes);
    ST_TRY(scratch.status);
    for (int64_t first = 0; first < queries.rows; first += step) {
        const st_neighbors some = {found.indices + first * k, found.count};
        ST_TRY(launch(weigh_neighbors, (unsigned)blocks, dim3(SIDE, SIDE),
                      is_shared ? system_bytes : 0, st_row_block(queries, first, step), points,
                      some, regularizer, systems, weights + first * k));
        ST_TRY(device_heap.synchronize());
        ST_TRY(st_check_interrupt());
    }
    return ST_OK;
}
