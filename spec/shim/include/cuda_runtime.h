/* The part of the CUDA runtime that Striate calls, for the host. */
#pragma once

#include <functional>
#include <initializer_list>
#include <tuple>
#include <type_traits>

#include "shim/intrinsics.h"
#include "shim/threads.h"
#include "shim/vectors.h"

#define CUDART_VERSION 13000

#define __host__
#define __device__
#define __global__
#define __constant__
#define __grid_constant__
#define __launch_bounds__(...)
#define __forceinline__ inline __attribute__((always_inline))
#define __align__(bytes) __attribute__((aligned(bytes)))
#define __shared__ static thread_local

enum cudaError_t {
    cudaSuccess,
    cudaErrorInvalidValue,
    cudaErrorMemoryAllocation,
    cudaErrorInvalidConfiguration,
    cudaErrorNoDevice,
    cudaErrorLaunchFailure,
};

enum cudaMemcpyKind { cudaMemcpyHostToDevice, cudaMemcpyDeviceToHost, cudaMemcpyDeviceToDevice };
enum cudaFuncAttribute { cudaFuncAttributeMaxDynamicSharedMemorySize };
enum cudaStream_t { cudaStreamPerThread };
constexpr int cudaEventDisableTiming = 2;

using cudaEvent_t = struct shim_event *;

struct cudaDeviceProp {
    char name[256];
    int major, minor;
    int multiProcessorCount;
    size_t sharedMemPerBlockOptin;
};

struct cudaFuncAttributes {
    size_t sharedSizeBytes;
};

struct cudaLaunchConfig_t {
    dim3 gridDim, blockDim;
    size_t dynamicSmemBytes;
    cudaStream_t stream;
};

cudaError_t cudaGetLastError();
const char *cudaGetErrorString(cudaError_t error);

cudaError_t cudaDriverGetVersion(int *version);
cudaError_t cudaGetDeviceCount(int *count);
cudaError_t cudaGetDeviceProperties(cudaDeviceProp *properties, int device);

cudaError_t cudaMemGetInfo(size_t *free_bytes, size_t *all_bytes);
cudaError_t cudaMalloc(void **data, size_t bytes);
cudaError_t cudaFree(void *data);
cudaError_t cudaMallocHost(void **data, size_t bytes);
cudaError_t cudaFreeHost(void *data);
cudaError_t cudaMemcpyAsync(void *target, const void *source, size_t bytes, cudaMemcpyKind kind,
                            cudaStream_t stream = cudaStreamPerThread);
cudaError_t cudaMemsetAsync(void *target, int byte, size_t bytes,
                            cudaStream_t stream = cudaStreamPerThread);

cudaError_t cudaStreamSynchronize(cudaStream_t stream);
cudaError_t cudaEventCreateWithFlags(cudaEvent_t *event, unsigned flags);
cudaError_t cudaEventDestroy(cudaEvent_t event);
cudaError_t cudaEventRecord(cudaEvent_t event, cudaStream_t stream);
cudaError_t cudaEventSynchronize(cudaEvent_t event);

cudaError_t cudaFuncGetAttributes(cudaFuncAttributes *attributes, const void *kernel);
cudaError_t cudaFuncSetAttribute(const void *kernel, cudaFuncAttribute attribute, int value);

namespace shim {

/* Queues `thread` for every thread of the grid. `pointers` must be null or lead to the device. */
cudaError_t launch(const cudaLaunchConfig_t &configuration, const void *kernel,
                   std::initializer_list<const void *> pointers,
                   const std::function<void()> &thread);

template <typename T> const void *pointer_in(const T &parameter) {
    if constexpr (std::is_pointer_v<T>)
        return (const void *)parameter;
    return nullptr;
}

} // namespace shim

template <typename... Parameters, typename... Arguments>
cudaError_t cudaLaunchKernelEx(const cudaLaunchConfig_t *configuration,
                               void (*kernel)(Parameters...), const Arguments &...arguments) {
    static_assert((sizeof(Parameters) + ... + 0) <= 32764, "too many bytes of parameters");
    const std::tuple<Parameters...> parameters(arguments...);
    return shim::launch(*configuration, (const void *)kernel,
                        {shim::pointer_in<Parameters>(arguments)...},
                        [=] { std::apply(kernel, parameters); });
}
