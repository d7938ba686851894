/* Products of a sparse matrix. Each row of a result is a sum of rows, kept in registers. */
#include "kernels/manifold.h"

#include "core/parallel.h"
#include "cpu/simd.h"

constexpr int TASK_ROWS = 64;
constexpr int STRIP_VECTORS = 32 / LANES; /* of a row at a time: two cache lines */

typedef double double_vec [[gnu::vector_size(sizeof(vec))]];

/* Both precisions share the code below: for doubles, a `vec` is only their bytes. */
ALWAYS_INLINE vec add_scaled(vec sum, double factor, vec values, st_precision precision) {
    if (precision == ST_DOUBLE)
        return (vec)((double_vec)sum + factor * (double_vec)values);
    return sum + (float)factor * values;
}

/* A row's length or pitch in floats, whatever it holds. */
ALWAYS_INLINE int64_t in_floats(int64_t count, st_precision precision) {
    return precision == ST_DOUBLE ? 2 * count : count;
}

ALWAYS_INLINE float *row_of(st_matrix matrix, int64_t row, st_precision precision) {
    return (float *)matrix.values + row * in_floats(matrix.pitch, precision);
}

/* Sets `vectors` vectors of a row of the target, from `first` floats into it. */
ALWAYS_INLINE void multiply_strip(const st_sparse_product *product, int64_t row, int64_t first,
                                  int64_t vectors, st_precision precision) {
    const st_sparse sparse = product->sparse;
    vec sums[STRIP_VECTORS] = {};
    for (int64_t entry = sparse.starts[row]; entry < sparse.starts[row + 1]; entry++) {
        const float *source = row_of(product->source, sparse.columns[entry], precision) + first;
        const double value = precision == ST_DOUBLE ? sparse.doubles[entry] : sparse.floats[entry];
#pragma GCC unroll 8
        for (int64_t i = 0; i < vectors; i++)
            sums[i] = add_scaled(sums[i], value, vec_load(source + i * LANES), precision);
    }
#pragma GCC unroll 8
    for (int64_t i = 0; i < vectors; i++) {
        const int64_t at = first + i * LANES;
        vec result = add_scaled(vec_splat(0), product->scale, sums[i], precision);
        for (int term = 0; term < product->term_count; term++) {
            const vec values = vec_load(row_of(product->terms[term].values, row, precision) + at);
            result = add_scaled(result, product->terms[term].factor, values, precision);
        }
        vec_store_upto(row_of(product->target, row, precision) + at, result,
                       in_floats(product->target.columns, precision) - at);
    }
}

ALWAYS_INLINE void multiply_rows_as(const st_sparse_product *product, int64_t first_row,
                                    st_precision precision) {
    const int64_t end_row = st_min(first_row + TASK_ROWS, product->sparse.rows);
    const int64_t length = in_floats(product->target.columns, precision);
    const int64_t strip = (int64_t)STRIP_VECTORS * LANES;
    for (int64_t row = first_row; row < end_row; row++) {
        int64_t first = 0;
        for (; first + strip <= length; first += strip)
            multiply_strip(product, row, first, STRIP_VECTORS, precision);
        for (; first < length; first += LANES)
            multiply_strip(product, row, first, 1, precision);
    }
}

static st_status multiply_rows(const void *job, int64_t index, void *) {
    const st_sparse_product product = *(const st_sparse_product *)job;
    if (product.target.precision == ST_DOUBLE)
        multiply_rows_as(&product, index * TASK_ROWS, ST_DOUBLE);
    else
        multiply_rows_as(&product, index * TASK_ROWS, ST_SINGLE);
    return ST_OK;
}

st_status kernel_sparse_multiply(const st_sparse_product *product) {
    return st_parallel_for(st_parts(product->sparse.rows, TASK_ROWS), 0, multiply_rows, product);
}

typedef struct {
    st_sparse a, a_transposed;
    int64_t first;
    st_matrix block;
} gram_job;

/* Row j of A'A is the sum over i of A[i][j] times row i of A. */
static st_status sum_gram_row(const void *job, int64_t index, void *) {
    const gram_job work = *(const gram_job *)job;
    const st_sparse a = work.a, users = work.a_transposed;
    const int64_t first = work.first, row = first + index;
    double *sums = st_row_block(work.block, index, 1).values;
    memset(sums, 0, work.block.columns * sizeof *sums);
    for (int64_t use = users.starts[row]; use < users.starts[row + 1]; use++) {
        const int64_t user = users.columns[use];
        for (int64_t entry = a.starts[user]; entry < a.starts[user + 1]; entry++)
            if (a.columns[entry] >= first)
                sums[a.columns[entry] - first] += users.doubles[use] * a.doubles[entry];
    }
    return ST_OK;
}

st_status kernel_sparse_gram(st_sparse a, st_sparse a_transposed, int64_t first, st_matrix block) {
    return st_parallel_for(block.rows, 0, sum_gram_row, &(gram_job){a, a_transposed, first, block});
}
