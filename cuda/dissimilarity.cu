/* Sums over rows, and the dissimilarities that a Gram matrix implies. */
#include "kernels/manifold.h"

#include "reduce.cuh"

constexpr int THREADS = 256;
constexpr int TILE = 32;
constexpr int TILE_THREAD_ROWS = 8;

/* The sum of term(value, column) over the row that a block is given. */
template <typename T, typename Term>
static __device__ __forceinline__ T sum_row(st_matrix source, Term term) {
    const float *values = (const float *)source.values + blockIdx.x * source.pitch;
    T sum = 0;
#pragma unroll 4
    for (int64_t i = threadIdx.x; i < source.columns; i += blockDim.x)
        sum += term(values[i], i);
    return block_sum(sum);
}

/* Gives each row a block, of no more warps than have a few values each. */
template <typename T>
static st_status launch_on_rows(void (*kernel)(st_matrix, T *), st_matrix source, T *results) {
    const int64_t threads = st_min(st_round_up(st_parts(source.columns, 8), WARP), THREADS);
    return launch(kernel, (unsigned)source.rows, (unsigned)threads, 0, source, results);
}

static __global__ void fingerprint_rows(st_matrix source, uint64_t *fingerprints) {
    const uint64_t sum = sum_row<uint64_t>(source, [](float value, int64_t column) {
        return st_fingerprint(__float_as_uint(value), column);
    });
    if (threadIdx.x == 0)
        fingerprints[blockIdx.x] = sum;
}

st_status kernel_fingerprint_rows(st_matrix source, uint64_t *fingerprints) {
    return launch_on_rows(fingerprint_rows, source, fingerprints);
}

static __global__ void square_rows(st_matrix source, float *norms) {
    const double sum = sum_row<double>(source, [](double value, int64_t) { return value * value; });
    if (threadIdx.x == 0)
        norms[blockIdx.x] = (float)sum;
}

st_status kernel_row_norms(st_matrix source, float *norms) {
    return launch_on_rows(square_rows, source, norms);
}

static __global__ void average_rows(st_matrix source, double *means) {
    const double sum = sum_row<double>(source, [](double value, int64_t) { return value; });
    if (threadIdx.x == 0)
        means[blockIdx.x] = sum / (double)source.columns;
}

st_status kernel_row_means(st_matrix source, double *means) {
    return launch_on_rows(average_rows, source, means);
}

/* A block reads one tile of the lower triangle, and writes it and its mirror image along rows. */
static __global__ void compare_tiles(st_metric metric, st_matrix gram, st_matrix result) {
    __shared__ float tile[TILE][TILE + 1];
    const int64_t top = (int64_t)blockIdx.y * TILE, left = (int64_t)blockIdx.x * TILE;
    if (left > top)
        return;
    const double *products = (const double *)gram.values;
    float *values = (float *)result.values;
    for (unsigned y = threadIdx.y; y < TILE; y += TILE_THREAD_ROWS) {
        const int64_t i = top + y, j = left + threadIdx.x;
        if (i >= gram.rows || j > i)
            continue;
        const float value =
            st_dissimilarity(metric, products[i * gram.pitch + i], products[j * gram.pitch + j],
                             products[i * gram.pitch + j]);
        tile[y][threadIdx.x] = value;
        values[i * result.pitch + j] = value;
    }
    __syncthreads();
    for (unsigned x = threadIdx.y; x < TILE; x += TILE_THREAD_ROWS) {
        const int64_t i = top + threadIdx.x, j = left + x;
        if (i < gram.rows && j < i)
            values[j * result.pitch + i] = tile[threadIdx.x][x];
    }
}

st_status kernel_dissimilarities(st_metric metric, st_matrix gram, st_matrix result) {
    const unsigned tiles = (unsigned)st_parts(gram.rows, TILE);
    return launch(compare_tiles, dim3(tiles, tiles), dim3(TILE, TILE_THREAD_ROWS), 0, metric, gram,
                  result);
}
