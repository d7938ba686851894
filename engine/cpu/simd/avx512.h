/* The primitives of simd/baseline.h, on sixteen lanes. Part of cpu/simd.h. */
#pragma once

#include <immintrin.h>

#define INSTRUCTION_SET "avx512"
constexpr int LANES = 16;
constexpr int REGISTERS = 32;

typedef float vec [[gnu::vector_size(64)]];
typedef __mmask16 mask;

static inline mask vec_less(vec a, vec b) {
    return _mm512_cmp_ps_mask(a, b, _CMP_LT_OQ);
}

static inline mask vec_less_equal(vec a, vec b) {
    return _mm512_cmp_ps_mask(a, b, _CMP_LE_OQ);
}

static inline unsigned mask_bits(mask lanes) {
    return lanes;
}

static inline vec vec_select(mask lanes, vec if_true, vec if_false) {
    return _mm512_mask_blend_ps(lanes, if_false, if_true);
}

/* GCC 16 often turns the intrinsics for these into a comparison and a blend. */
static inline vec vec_max(vec a, vec b) {
    vec result;
    __asm__("vmaxps %2, %1, %0" : "=v"(result) : "v"(a), "vm"(b));
    return result;
}

static inline vec vec_min(vec a, vec b) {
    vec result;
    __asm__("vminps %2, %1, %0" : "=v"(result) : "v"(a), "vm"(b));
    return result;
}

static inline vec vec_sqrt(vec values) {
    return _mm512_sqrt_ps(values);
}

/* A 14-bit estimate and one step of Newton's method. */
static inline vec vec_reciprocal(vec values) {
    const vec estimate = _mm512_rcp14_ps(values);
    return estimate + estimate * (1 - values * estimate);
}

static inline vec vec_zip_low(vec a, vec b, int) {
    const __m512i order = _mm512_setr_epi32(0, 16, 1, 17, 2, 18, 3, 19, 4, 20, 5, 21, 6, 22, 7, 23);
    return _mm512_permutex2var_ps(a, order, b);
}

static inline vec vec_zip_high(vec a, vec b, int) {
    const __m512i order =
        _mm512_setr_epi32(8, 24, 9, 25, 10, 26, 11, 27, 12, 28, 13, 29, 14, 30, 15, 31);
    return _mm512_permutex2var_ps(a, order, b);
}

static inline void vec_store_first(float *target, vec values, int count) {
    _mm512_mask_storeu_ps(target, (mask)((1U << count) - 1), values);
}
