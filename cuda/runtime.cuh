/* How kernels are launched, and how the CUDA runtime's failures become the engine's.
 *
 * Every host thread has its own stream, which is its default one. */
#pragma once

#include <cuda_runtime.h>

#include "core/integer.h"
#include "core/status.h"

constexpr int WARP = 32;
constexpr unsigned ALL_LANES = 0xffffffffU;

struct card_limits {
    int multiprocessors;
    size_t shared_bytes; /* the most for one block: 64 KB on sm_75, and 227 KB on sm_90 */
};

/* Set once the plug-in is open. */
extern card_limits card;

/* The status for what a call of the CUDA runtime returned. */
st_status check(cudaError_t error);

/* Lets `kernel` have more than the default 48 KB of shared memory, or says that the card cannot. */
st_status allow_shared_memory(const void *kernel, size_t dynamic_bytes);

/* Queues a kernel on the calling thread's stream. An empty grid does nothing. */
template <typename... Parameters, typename... Arguments>
static st_status launch(void (*kernel)(Parameters...), dim3 grid, dim3 block, size_t shared_bytes,
                        const Arguments &...arguments) {
    if (grid.x == 0 || grid.y == 0 || grid.z == 0)
        return ST_OK;
    if (shared_bytes > 0)
        ST_TRY(allow_shared_memory((const void *)kernel, shared_bytes));
    const cudaLaunchConfig_t configuration = {grid, block, shared_bytes, cudaStreamPerThread};
    return check(cudaLaunchKernelEx(&configuration, kernel, arguments...));
}

/* The `shared_bytes` that the kernel was launched with, aligned to 16. */
template <typename T> static __device__ __forceinline__ T *dynamic_shared() {
#ifdef __CUDACC__
    extern __shared__ float4 dynamic_shared_memory[];
#endif
    return (T *)dynamic_shared_memory;
}

/* A thread's place in a one-dimensional grid. */
static __device__ __forceinline__ int64_t grid_thread() {
    return (int64_t)blockIdx.x * blockDim.x + threadIdx.x;
}
