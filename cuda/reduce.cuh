/* Reductions over a warp or a block. Every thread must call, and every thread gets the result. The
 * order of the operations is fixed, so a result is the same in every run. */
#pragma once

#include <string.h>

#include "runtime.cuh"

/* __shfl_xor_sync for any type made of 32-bit words, such as a value with its index. */
template <typename T> static __device__ __forceinline__ T exchange(T value, int lane_bits) {
    constexpr size_t bytes = sizeof(T);
    static_assert(bytes % sizeof(int) == 0, "a shuffle moves whole words");
    int words[bytes / sizeof(int)];
    memcpy(words, &value, sizeof value);
#pragma unroll
    for (int &word : words)
        word = __shfl_xor_sync(ALL_LANES, word, lane_bits);
    memcpy(&value, words, sizeof value);
    return value;
}

/* `combine(a, b)` must equal `combine(b, a)`. A `width` below WARP, which must be a power of two,
 * reduces each run of that many lanes apart. */
template <typename T, typename Combine>
static __device__ __forceinline__ T warp_reduce(T value, Combine combine, int width = WARP) {
#pragma unroll
    for (int lane_bits = width / 2; lane_bits > 0; lane_bits /= 2)
        value = combine(value, exchange(value, lane_bits));
    return value;
}

/* For blocks of whole warps, in any shape. It is a barrier too. */
template <typename T, typename Combine>
static __device__ __forceinline__ T block_reduce(T value, Combine combine) {
    __shared__ T of_warp[WARP];
    const unsigned thread = (threadIdx.z * blockDim.y + threadIdx.y) * blockDim.x + threadIdx.x;
    const unsigned warps = blockDim.x * blockDim.y * blockDim.z / WARP;
    value = warp_reduce(value, combine);
    __syncthreads(); /* an earlier call may still be reading */
    if (thread % WARP == 0)
        of_warp[thread / WARP] = value;
    __syncthreads();
    value = of_warp[0];
    for (unsigned warp = 1; warp < warps; warp++)
        value = combine(value, of_warp[warp]);
    return value;
}

template <typename T> static __device__ __forceinline__ T warp_sum(T value, int width = WARP) {
    const auto add = [](T a, T b) { return a + b; };
    return warp_reduce(value, add, width);
}

template <typename T> static __device__ __forceinline__ T warp_max(T value, int width = WARP) {
    const auto larger = [](T a, T b) { return max(a, b); };
    return warp_reduce(value, larger, width);
}

template <typename T> static __device__ __forceinline__ T block_sum(T value) {
    return block_reduce(value, [](T a, T b) { return a + b; });
}

template <typename T> static __device__ __forceinline__ T block_max(T value) {
    return block_reduce(value, [](T a, T b) { return max(a, b); });
}
