/* Products of a sparse matrix. Every sum has one owner and a fixed order, so none is atomic. */
#include "kernels/manifold.h"

#include "runtime.cuh"

constexpr int THREADS = 128;

/* A thread sums one value. Its neighbours have the same row, so they read the same entries and
 * gather whole lines of the source; the unrolled loop keeps many of those in flight. */
template <typename T>
static __global__ void multiply_values(const __grid_constant__ st_sparse_product product,
                                       const T *__restrict__ entries) {
    const int64_t row = grid_thread() / product.target.columns;
    const int64_t column = grid_thread() % product.target.columns;
    if (row >= product.sparse.rows)
        return;
    const T *source = (const T *)product.source.values + column;
    const int64_t first = product.sparse.starts[row];
    const int count = (int)(product.sparse.starts[row + 1] - first);
    const int32_t *columns = product.sparse.columns + first;
    T sum = 0;
#pragma unroll 16
    for (int i = 0; i < count; i++)
        sum += entries[first + i] * source[columns[i] * product.source.pitch];
    sum *= (T)product.scale;
    for (int term = 0; term < product.term_count; term++) {
        const st_matrix &values = product.terms[term].values;
        sum +=
            (T)product.terms[term].factor * ((const T *)values.values)[row * values.pitch + column];
    }
    ((T *)product.target.values)[row * product.target.pitch + column] = sum;
}

st_status kernel_sparse_multiply(const st_sparse_product *product) {
    const auto blocks = (unsigned)st_parts(product->sparse.rows * product->target.columns, THREADS);
    if (product->target.precision == ST_DOUBLE)
        return launch(multiply_values<double>, blocks, THREADS, 0, *product,
                      product->sparse.doubles);
    return launch(multiply_values<float>, blocks, THREADS, 0, *product, product->sparse.floats);
}

/* Row j of A'A is the sum over i of A[i][j] times row i of A. A block adds those rows one after
 * another, and no two entries of one meet in a column. */
static __global__ void sum_gram_rows(st_sparse a, st_sparse users, int64_t first, st_matrix block) {
    const int64_t row = first + blockIdx.x;
    double *sums = (double *)block.values + blockIdx.x * block.pitch;
    for (int64_t i = threadIdx.x; i < block.columns; i += blockDim.x)
        sums[i] = 0;
    for (int64_t use = users.starts[row]; use < users.starts[row + 1]; use++) {
        const int64_t user = users.columns[use], end = a.starts[user + 1];
        __syncthreads();
        for (int64_t entry = a.starts[user] + threadIdx.x; entry < end; entry += blockDim.x)
            if (a.columns[entry] >= first)
                sums[a.columns[entry] - first] += users.doubles[use] * a.doubles[entry];
    }
}

st_status kernel_sparse_gram(st_sparse a, st_sparse a_transposed, int64_t first, st_matrix block) {
    return launch(sum_gram_rows, (unsigned)block.rows, 2 * WARP, 0, a, a_transposed, first, block);
}
