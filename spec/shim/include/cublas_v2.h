/* The part of cuBLAS that Striate calls, for the host. */
#pragma once

#include <cuda_runtime.h>

enum cublasStatus_t {
    CUBLAS_STATUS_SUCCESS,
    CUBLAS_STATUS_ALLOC_FAILED,
    CUBLAS_STATUS_INVALID_VALUE,
    CUBLAS_STATUS_EXECUTION_FAILED,
};

enum cublasOperation_t { CUBLAS_OP_N, CUBLAS_OP_T };
enum cublasFillMode_t { CUBLAS_FILL_MODE_LOWER, CUBLAS_FILL_MODE_UPPER };

using cublasHandle_t = struct shim_blas *;

cublasStatus_t cublasCreate(cublasHandle_t *handle);
cublasStatus_t cublasDestroy(cublasHandle_t handle);
cublasStatus_t cublasSetStream(cublasHandle_t handle, cudaStream_t stream);
const char *cublasGetStatusString(cublasStatus_t status);

namespace shim {

template <typename T>
cublasStatus_t gemm(cublasHandle_t handle, cublasOperation_t a_operation,
                    cublasOperation_t b_operation, int64_t m, int64_t n, int64_t k, const T *alpha,
                    const T *a, int64_t a_pitch, const T *b, int64_t b_pitch, const T *beta, T *c,
                    int64_t c_pitch);

template <typename T>
cublasStatus_t syrk(cublasHandle_t handle, cublasFillMode_t triangle, cublasOperation_t operation,
                    int64_t n, int64_t k, const T *alpha, const T *a, int64_t a_pitch,
                    const T *beta, T *c, int64_t c_pitch);

} // namespace shim

#define cublasSgemm shim::gemm<float>
#define cublasDgemm shim::gemm<double>
#define cublasSsyrk shim::syrk<float>
#define cublasDsyrk shim::syrk<double>
#define cublasSgemm_64 cublasSgemm
#define cublasDgemm_64 cublasDgemm
#define cublasSsyrk_64 cublasSsyrk
#define cublasDsyrk_64 cublasDsyrk
