/* Matrix products, by BLAS. */
#include "kernels/algebra.h"

#include <cblas.h>
#include <limits.h>

/* BLAS cannot be interrupted, so longer products are halved until they take a part of a second. */
static const double MOST_PRODUCTS_A_CALL = 0x1p32;

static bool is_long(int64_t rows, int64_t columns, int64_t depth) {
    return (double)rows * (double)columns * (double)depth > MOST_PRODUCTS_A_CALL;
}

static st_status check_size(st_matrix matrix) {
    if (st_max(st_max(matrix.rows, matrix.columns), matrix.pitch) > INT_MAX)
        return ST_FAIL(ST_INVALID, "a matrix product takes at most %d rows or columns", INT_MAX);
    return ST_OK;
}

static enum CBLAS_TRANSPOSE order_of(st_matrix matrix) {
    return matrix.transposed ? CblasTrans : CblasNoTrans;
}

/* NOLINTBEGIN(misc-no-recursion): each call halves a side, so they nest only a few deep */

static st_status multiply_in_halves(double alpha, st_matrix a, st_matrix b, double beta,
                                    st_matrix c) {
    const int64_t longest = st_max(st_max(c.rows, c.columns), a.columns);
    const int64_t half = st_parts(longest, 2);
    for (int64_t first = 0; first < longest; first += half) {
        if (longest == c.rows)
            ST_TRY(kernel_multiply(alpha, st_row_block(a, first, half), b, beta,
                                   st_row_block(c, first, half)));
        else if (longest == c.columns)
            ST_TRY(kernel_multiply(alpha, a, st_column_block(b, first, half), beta,
                                   st_column_block(c, first, half)));
        else
            ST_TRY(kernel_multiply(alpha, st_column_block(a, first, half),
                                   st_row_block(b, first, half), first ? 1 : beta, c));
    }
    return ST_OK;
}

st_status kernel_multiply(double alpha, st_matrix a, st_matrix b, double beta, st_matrix c) {
    if (is_long(c.rows, c.columns, a.columns))
        return multiply_in_halves(alpha, a, b, beta, c);
    ST_TRY(check_size(a));
    ST_TRY(check_size(b));
    ST_TRY(check_size(c));
    const int rows = (int)c.rows, columns = (int)c.columns, depth = (int)a.columns;
    if (c.precision == ST_DOUBLE)
        cblas_dgemm(CblasRowMajor, order_of(a), order_of(b), rows, columns, depth, alpha, a.values,
                    (int)a.pitch, b.values, (int)b.pitch, beta, c.values, (int)c.pitch);
    else
        cblas_sgemm(CblasRowMajor, order_of(a), order_of(b), rows, columns, depth, (float)alpha,
                    a.values, (int)a.pitch, b.values, (int)b.pitch, (float)beta, c.values,
                    (int)c.pitch);
    return st_check_interrupt();
}

static st_status self_product_in_halves(double alpha, st_matrix a, double beta, st_matrix c) {
    const int64_t half = st_parts(st_max(a.rows, a.columns), 2);
    if (a.columns > a.rows) {
        ST_TRY(kernel_self_product(alpha, st_column_block(a, 0, half), beta, c));
        return kernel_self_product(alpha, st_column_block(a, half, half), 1, c);
    }
    const st_matrix top = st_row_block(a, 0, half), bottom = st_row_block(a, half, half);
    const st_matrix upper = st_row_block(c, 0, half), lower = st_row_block(c, half, half);
    ST_TRY(kernel_self_product(alpha, top, beta, st_column_block(upper, 0, half)));
    ST_TRY(kernel_self_product(alpha, bottom, beta, st_column_block(lower, half, half)));
    return kernel_multiply(alpha, bottom, st_transposed(top), beta,
                           st_column_block(lower, 0, half));
}

st_status kernel_self_product(double alpha, st_matrix a, double beta, st_matrix c) {
    if (is_long(a.rows, a.rows / 2, a.columns))
        return self_product_in_halves(alpha, a, beta, c);
    ST_TRY(check_size(a));
    ST_TRY(check_size(c));
    if (c.precision == ST_DOUBLE)
        cblas_dsyrk(CblasRowMajor, CblasLower, order_of(a), (int)a.rows, (int)a.columns, alpha,
                    a.values, (int)a.pitch, beta, c.values, (int)c.pitch);
    else
        cblas_ssyrk(CblasRowMajor, CblasLower, order_of(a), (int)a.rows, (int)a.columns,
                    (float)alpha, a.values, (int)a.pitch, (float)beta, c.values, (int)c.pitch);
    return st_check_interrupt();
}

/* NOLINTEND(misc-no-recursion) */
