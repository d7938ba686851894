/* cuBLAS, on the calling thread's stream. */
#pragma once

#include <cublas_v2.h>

#include "runtime.cuh"

/* The calling thread's handle. Its products are plain float32, never TF32. */
st_status blas_handle(cublasHandle_t *handle);

/* The status for what a call of cuBLAS returned. */
st_status check(cublasStatus_t error);
