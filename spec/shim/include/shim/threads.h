/* What the threads of a block do together. Only one runs at a time, so these are plain globals. */
#pragma once

#include <stdint.h>
#include <string.h>

#include <type_traits>

#include "shim/intrinsics.h"
#include "shim/vectors.h"

extern uint3 threadIdx, blockIdx;
extern dim3 blockDim, gridDim;
extern void *dynamic_shared_memory;

constexpr int warpSize = 32;

namespace shim {

struct warp_answer {
    uint64_t value;  /* the source lane's */
    unsigned ballot; /* the lanes whose value is not zero */
};

int lane();

/* Waits for the lanes of `mask` that have not returned. */
warp_answer meet_warp(unsigned mask, uint64_t value, int source_lane);

/* Waits for the threads that have not returned, and counts their votes. */
int meet_block(bool vote);

template <typename T> T shuffle(unsigned mask, T value, int source_lane) {
    static_assert(std::is_arithmetic_v<T>, "a shuffle moves one number");
    uint64_t bits = 0;
    memcpy(&bits, &value, sizeof value);
    bits = meet_warp(mask, bits, source_lane).value;
    memcpy(&value, &bits, sizeof value);
    return value;
}

/* Sums of floats would depend on the order of the threads, so there are no atomics for them. */
template <typename T> using whole = std::enable_if_t<std::is_integral_v<T>, T>;

} // namespace shim

inline void __syncthreads() {
    shim::meet_block(false);
}

inline int __syncthreads_count(int vote) {
    return shim::meet_block(vote != 0);
}

inline int __syncthreads_or(int vote) {
    return shim::meet_block(vote != 0) > 0;
}

inline int __syncthreads_and(int vote) {
    return shim::meet_block(vote == 0) == 0;
}

inline void __threadfence() {
}

inline void __syncwarp(unsigned mask = ~0U) {
    shim::meet_warp(mask, 0, 0);
}

inline unsigned __ballot_sync(unsigned mask, int vote) {
    return shim::meet_warp(mask, vote != 0, 0).ballot;
}

inline int __any_sync(unsigned mask, int vote) {
    return __ballot_sync(mask, vote) != 0;
}

inline int __all_sync(unsigned mask, int vote) {
    return __ballot_sync(mask, !vote) == 0;
}

template <typename T> T __shfl_sync(unsigned mask, T value, int source, int width = warpSize) {
    return shim::shuffle(mask, value, (shim::lane() & -width) | (source & (width - 1)));
}

template <typename T> T __shfl_up_sync(unsigned mask, T value, int step, int width = warpSize) {
    const int lane = shim::lane();
    return shim::shuffle(mask, value, lane % width >= step ? lane - step : lane);
}

template <typename T> T __shfl_down_sync(unsigned mask, T value, int step, int width = warpSize) {
    const int lane = shim::lane();
    return shim::shuffle(mask, value, lane % width + step < width ? lane + step : lane);
}

template <typename T> T __shfl_xor_sync(unsigned mask, T value, int bits, int width = warpSize) {
    const int lane = shim::lane();
    return shim::shuffle(mask, value, (lane ^ bits) <= (lane | (width - 1)) ? lane ^ bits : lane);
}

template <typename T> T atomicExch(T *address, shim::whole<T> value) {
    const T old = *address;
    *address = value;
    return old;
}

template <typename T> T atomicAdd(T *address, shim::whole<T> value) {
    return atomicExch(address, *address + value);
}

template <typename T> T atomicMin(T *address, shim::whole<T> value) {
    return atomicExch(address, min(*address, value));
}

template <typename T> T atomicMax(T *address, shim::whole<T> value) {
    return atomicExch(address, max(*address, value));
}

template <typename T> T atomicOr(T *address, shim::whole<T> value) {
    return atomicExch(address, *address | value);
}

template <typename T> T atomicAnd(T *address, shim::whole<T> value) {
    return atomicExch(address, *address & value);
}

template <typename T> T atomicCAS(T *address, shim::whole<T> expected, shim::whole<T> value) {
    return atomicExch(address, *address == expected ? value : *address);
}
