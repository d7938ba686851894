/* Matrix products, by cuBLAS. It is column-major, so it sees each of our matrices transposed. */
#include "kernels/algebra.h"

#include "blas.cuh"

constexpr int CLEAR_THREADS = 256;
/* A triangle of fewer rows has too few tiles to fill a card. The general product does twice
 * the arithmetic, but also divides the depth among the multiprocessors. */
constexpr int LEAST_TRIANGLE_ROWS = 2048;

static cublasOperation_t order_of(st_matrix matrix) {
    return matrix.transposed ? CUBLAS_OP_T : CUBLAS_OP_N;
}

static __global__ void clear(st_matrix c) {
    const int64_t row = grid_thread() / c.columns, column = grid_thread() % c.columns;
    if (row >= c.rows)
        return;
    if (c.precision == ST_DOUBLE)
        ((double *)c.values)[row * c.pitch + column] = 0;
    else
        ((float *)c.values)[row * c.pitch + column] = 0;
}

/* c' = b' a' */
template <typename T, typename Gemm>
static st_status multiply(Gemm gemm, T alpha, st_matrix a, st_matrix b, T beta, st_matrix c) {
    cublasHandle_t handle;
    ST_TRY(blas_handle(&handle));
    return check(gemm(handle, order_of(b), order_of(a), c.columns, c.rows, a.columns, &alpha,
                      (const T *)b.values, b.pitch, (const T *)a.values, a.pitch, &beta,
                      (T *)c.values, c.pitch));
}

st_status kernel_multiply(double alpha, st_matrix a, st_matrix b, double beta, st_matrix c) {
    if (a.columns == 0 && beta == 0)
        return launch(clear, st_parts(c.rows * c.columns, CLEAR_THREADS), CLEAR_THREADS, 0, c);
    if (c.precision == ST_DOUBLE)
        return multiply<double>(cublasDgemm_64, alpha, a, b, beta, c);
    return multiply<float>(cublasSgemm_64, (float)alpha, a, b, (float)beta, c);
}

template <typename T, typename Syrk>
static st_status set_triangle(Syrk syrk, T alpha, st_matrix a, T beta, st_matrix c) {
    cublasHandle_t handle;
    ST_TRY(blas_handle(&handle));
    return check(syrk(handle, CUBLAS_FILL_MODE_UPPER, order_of(st_transposed(a)), a.rows, a.columns,
                      &alpha, (const T *)a.values, a.pitch, &beta, (T *)c.values, c.pitch));
}

st_status kernel_self_product(double alpha, st_matrix a, double beta, st_matrix c) {
    if (a.rows < LEAST_TRIANGLE_ROWS)
        return kernel_multiply(alpha, a, st_transposed(a), beta, c);
    if (c.precision == ST_DOUBLE)
        return set_triangle<double>(cublasDsyrk_64, alpha, a, beta, c);
    return set_triangle<float>(cublasSsyrk_64, (float)alpha, a, (float)beta, c);
}
