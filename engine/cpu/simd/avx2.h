/* The primitives of simd/baseline.h, on eight lanes. Part of cpu/simd.h. */
#pragma once

#include <immintrin.h>

#define INSTRUCTION_SET "avx2"
constexpr int LANES = 8;
constexpr int REGISTERS = 16;

typedef float vec [[gnu::vector_size(32)]];
typedef int32_t mask [[gnu::vector_size(32)]];

static inline mask vec_less(vec a, vec b) {
    return a < b;
}

static inline mask vec_less_equal(vec a, vec b) {
    return a <= b;
}

static inline unsigned mask_bits(mask lanes) {
    return _mm256_movemask_ps((__m256)lanes);
}

static inline vec vec_select(mask lanes, vec if_true, vec if_false) {
    return _mm256_blendv_ps(if_false, if_true, (__m256)lanes);
}

/* GCC 16 often turns the intrinsics for these into a comparison and a blend. */
static inline vec vec_max(vec a, vec b) {
    vec result;
    __asm__("vmaxps %2, %1, %0" : "=x"(result) : "x"(a), "xm"(b));
    return result;
}

static inline vec vec_min(vec a, vec b) {
    vec result;
    __asm__("vminps %2, %1, %0" : "=x"(result) : "x"(a), "xm"(b));
    return result;
}

static inline vec vec_sqrt(vec values) {
    return _mm256_sqrt_ps(values);
}

/* At this width, dividing is no slower than refining an estimate. */
static inline vec vec_reciprocal(vec values) {
    return 1 / values;
}

/* Shuffles are cheap only within a half, so the first round brings the right halves together. */
static inline vec vec_zip_low(vec a, vec b, int width) {
    return width == LANES ? _mm256_permute2f128_ps(a, b, 0x20) : _mm256_unpacklo_ps(a, b);
}

static inline vec vec_zip_high(vec a, vec b, int width) {
    return width == LANES ? _mm256_permute2f128_ps(a, b, 0x31) : _mm256_unpackhi_ps(a, b);
}

static inline void vec_store_first(float *target, vec values, int count) {
    const mask lanes = (mask){0, 1, 2, 3, 4, 5, 6, 7} < count;
    _mm256_maskstore_ps(target, (__m256i)lanes, values);
}
