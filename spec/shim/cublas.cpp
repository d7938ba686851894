/* cuBLAS's products, by the host's BLAS. Matrices are column-major. */
#include <cblas.h>
#include <cublas_v2.h>

#include "shim.h"

struct shim_blas {};

template <typename T> struct host_blas;

template <> struct host_blas<float> {
    static constexpr auto gemm = cblas_sgemm;
    static constexpr auto syrk = cblas_ssyrk;
};

template <> struct host_blas<double> {
    static constexpr auto gemm = cblas_dgemm;
    static constexpr auto syrk = cblas_dsyrk;
};

/* A matrix as it is stored. */
template <typename T> struct operand {
    const T *values;
    int64_t rows, columns, pitch;

    operand(const T *start, int64_t stride, cublasOperation_t operation, int64_t m, int64_t n)
        : values(start), rows(operation == CUBLAS_OP_N ? m : n),
          columns(operation == CUBLAS_OP_N ? n : m), pitch(stride) {
    }

    bool is_valid() const {
        return rows >= 0 && columns >= 0 && pitch >= max(rows, 1);
    }

    void open() const {
        const int64_t count = (columns - 1) * pitch + rows;
        if (rows > 0 && columns > 0 && !shim::open_memory(values, count * sizeof(T)))
            shim::fail("a matrix is out of range of the device's memory");
    }
};

static CBLAS_TRANSPOSE on_host(cublasOperation_t operation) {
    return operation == CUBLAS_OP_N ? CblasNoTrans : CblasTrans;
}

static cublasStatus_t enqueue_product(const std::function<void()> &product) {
    return shim::enqueue(product) == cudaSuccess ? CUBLAS_STATUS_SUCCESS
                                                 : CUBLAS_STATUS_EXECUTION_FAILED;
}

cublasStatus_t cublasCreate(cublasHandle_t *handle) {
    *handle = new shim_blas;
    return CUBLAS_STATUS_SUCCESS;
}

cublasStatus_t cublasDestroy(cublasHandle_t handle) {
    delete handle;
    return CUBLAS_STATUS_SUCCESS;
}

cublasStatus_t cublasSetStream(cublasHandle_t /*handle*/, cudaStream_t /*stream*/) {
    return CUBLAS_STATUS_SUCCESS;
}

const char *cublasGetStatusString(cublasStatus_t status) {
    return cudaGetErrorString(status == CUBLAS_STATUS_EXECUTION_FAILED ? cudaErrorLaunchFailure
                                                                       : cudaErrorInvalidValue);
}

template <typename T>
cublasStatus_t shim::gemm(cublasHandle_t /*handle*/, cublasOperation_t a_operation,
                          cublasOperation_t b_operation, int64_t m, int64_t n, int64_t k,
                          const T *alpha, const T *a, int64_t a_pitch, const T *b, int64_t b_pitch,
                          const T *beta, T *c, int64_t c_pitch) {
    const operand<T> left(a, a_pitch, a_operation, m, k), right(b, b_pitch, b_operation, k, n);
    const operand<T> result(c, c_pitch, CUBLAS_OP_N, m, n);
    if (!left.is_valid() || !right.is_valid() || !result.is_valid())
        return CUBLAS_STATUS_INVALID_VALUE;
    return enqueue_product([=, scale = *alpha, kept = *beta] {
        left.open();
        right.open();
        result.open();
        host_blas<T>::gemm(CblasColMajor, on_host(a_operation), on_host(b_operation), m, n, k,
                           scale, a, a_pitch, b, b_pitch, kept, c, c_pitch);
    });
}

template <typename T>
cublasStatus_t shim::syrk(cublasHandle_t /*handle*/, cublasFillMode_t triangle,
                          cublasOperation_t operation, int64_t n, int64_t k, const T *alpha,
                          const T *a, int64_t a_pitch, const T *beta, T *c, int64_t c_pitch) {
    const operand<T> factor(a, a_pitch, operation, n, k), result(c, c_pitch, CUBLAS_OP_N, n, n);
    if (!factor.is_valid() || !result.is_valid())
        return CUBLAS_STATUS_INVALID_VALUE;
    const CBLAS_UPLO half = triangle == CUBLAS_FILL_MODE_LOWER ? CblasLower : CblasUpper;
    return enqueue_product([=, scale = *alpha, kept = *beta] {
        factor.open();
        result.open();
        host_blas<T>::syrk(CblasColMajor, half, on_host(operation), n, k, scale, a, a_pitch, kept,
                           c, c_pitch);
    });
}

template decltype(shim::gemm<float>) shim::gemm<float>;
template decltype(shim::gemm<double>) shim::gemm<double>;
template decltype(shim::syrk<float>) shim::syrk<float>;
template decltype(shim::syrk<double>) shim::syrk<double>;
