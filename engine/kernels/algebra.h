/* Row-major matrices of floats or doubles: their products, and passes over rows and columns. */
#pragma once

#include "core/backend.h"
#include "core/integer.h"

#ifdef __cplusplus
extern "C" {
#endif

typedef enum { ST_SINGLE, ST_DOUBLE } st_precision;

/* A view. Only the factors of a product may be transposed. */
typedef struct {
    void *values;
    int64_t rows, columns; /* as seen, so after transposing */
    int64_t pitch;         /* values from one stored row to the next */
    st_precision precision;
    bool transposed;
} st_matrix;

ST_INLINE size_t st_precision_size(st_precision precision) {
    return precision == ST_DOUBLE ? sizeof(double) : sizeof(float);
}

ST_INLINE st_matrix st_dense(const void *values, st_precision precision, int64_t rows,
                             int64_t columns) {
    const st_matrix matrix = {(void *)values, rows, columns, st_max(columns, 1), precision, false};
    return matrix;
}

ST_INLINE st_matrix st_floats(const float *values, int64_t rows, int64_t columns) {
    return st_dense(values, ST_SINGLE, rows, columns);
}

ST_INLINE st_matrix st_doubles(const double *values, int64_t rows, int64_t columns) {
    return st_dense(values, ST_DOUBLE, rows, columns);
}

ST_INLINE st_matrix st_transposed(st_matrix matrix) {
    const int64_t rows = matrix.rows;
    matrix.rows = matrix.columns;
    matrix.columns = rows;
    matrix.transposed = !matrix.transposed;
    return matrix;
}

/* Up to `count` rows, from `first` on. */
ST_INLINE st_matrix st_row_block(st_matrix matrix, int64_t first, int64_t count) {
    const int64_t skipped = matrix.transposed ? first : first * matrix.pitch;
    matrix.values = (char *)matrix.values + skipped * st_precision_size(matrix.precision);
    matrix.rows = st_min(count, matrix.rows - first);
    return matrix;
}

ST_INLINE st_matrix st_column_block(st_matrix matrix, int64_t first, int64_t count) {
    return st_transposed(st_row_block(st_transposed(matrix), first, count));
}

/* c = alpha a b + beta c, all of one precision. With beta = 0, c need not have been set. On the
 * CPU, a long product stops at an interrupt. */
ST_KERNEL st_status kernel_multiply(double alpha, st_matrix a, st_matrix b, double beta,
                                    st_matrix c);

/* The same with b = a transposed, at half the cost. Only c's lower triangle is sure to be set. */
ST_KERNEL st_status kernel_self_product(double alpha, st_matrix a, double beta, st_matrix c);

/* target = (source - offsets[column]) * scales[column], worked out in double, from and to either
 * precision. Offsets and scales may be nullptr. The target may be the source. */
ST_KERNEL st_status kernel_convert(st_matrix source, const double *offsets, const double *scales,
                                   st_matrix target);

/* totals[i] += values[i] */
ST_KERNEL st_status kernel_accumulate(const float *values, int64_t count, double *totals);

/* values[i] *= values[i] */
ST_KERNEL st_status kernel_square(double *values, int64_t count);

/* The mean of each column of floats or, given `centres`, of its squared distance from them. */
ST_KERNEL st_status kernel_column_means(st_matrix source, const double *centres, double *means);

/* firsts[row] is the first column of floats whose value is not in low..high, or -1. */
ST_KERNEL st_status kernel_find_outside(st_matrix source, float low, float high, int64_t *firsts);

/* peaks[row] is the first value of the largest magnitude in a row of floats. */
ST_KERNEL st_status kernel_row_peaks(st_matrix source, float *peaks);

/* Multiplies each row of floats by its factor. */
ST_KERNEL st_status kernel_scale_rows(st_matrix matrix, const double *factors);

/* Gives each row of floats unit length; a row of zeros stays as it is. */
ST_KERNEL st_status kernel_normalize_rows(st_matrix source, st_matrix target);

/* results[i] = log(values[i] + offset) */
ST_KERNEL st_status kernel_offset_log(const float *values, int64_t count, float offset,
                                      float *results);

struct st_algebra_kernels {
    __typeof__(kernel_multiply) *multiply;
    __typeof__(kernel_self_product) *self_product;
    __typeof__(kernel_convert) *convert;
    __typeof__(kernel_accumulate) *accumulate;
    __typeof__(kernel_square) *square;
    __typeof__(kernel_column_means) *column_means;
    __typeof__(kernel_find_outside) *find_outside;
    __typeof__(kernel_row_peaks) *row_peaks;
    __typeof__(kernel_scale_rows) *scale_rows;
    __typeof__(kernel_normalize_rows) *normalize_rows;
    __typeof__(kernel_offset_log) *offset_log;
};

#ifdef __cplusplus
}
#endif
