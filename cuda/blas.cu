#include "blas.cuh"

struct owned_handle {
    cublasHandle_t handle;

    ~owned_handle() {
        if (handle)
            (void)cublasDestroy(handle);
    }
};

st_status check(cublasStatus_t error) {
    if (error == CUBLAS_STATUS_SUCCESS)
        return ST_OK;
    (void)cudaGetLastError();
    if (error == CUBLAS_STATUS_ALLOC_FAILED)
        return ST_FAIL(ST_NO_MEMORY, "out of GPU memory: no room for cuBLAS to work in");
    return ST_FAIL(ST_NO_DEVICE, "cuBLAS failed: %s", cublasGetStatusString(error));
}

st_status blas_handle(cublasHandle_t *handle) {
    static thread_local owned_handle own;
    if (!own.handle) {
        cublasHandle_t created;
        ST_TRY(check(cublasCreate(&created)));
        own.handle = created;
        ST_TRY(check(cublasSetStream(created, cudaStreamPerThread)));
    }
    *handle = own.handle;
    return ST_OK;
}
