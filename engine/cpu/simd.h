/* Vectors as wide as the instruction set that a kernel is being compiled for.
 *
 * Arithmetic uses the compiler's operators. The header of each instruction set adds the few
 * primitives that have none; simd/baseline.h says what they mean. */
#pragma once

#include <stdint.h>
#include <string.h>

/* For helpers whose arguments are constants that must shape the code of their caller. */
#define ALWAYS_INLINE [[gnu::always_inline]] static inline

#if defined(__AVX512F__)
#include "cpu/simd/avx512.h"
#elif defined(__AVX2__)
#include "cpu/simd/avx2.h"
#else
#include "cpu/simd/baseline.h"
#endif

typedef int32_t ivec [[gnu::vector_size(sizeof(vec))]];

static inline vec vec_splat(float value) {
    return value - (vec){}; /* unlike + 0, this is free: it cannot change the sign of a zero */
}

/* 0, 1, 2, ... */
static inline vec vec_lane_numbers(void) {
    vec numbers;
    for (int lane = 0; lane < LANES; lane++)
        numbers[lane] = (float)lane;
    return numbers;
}

static inline vec vec_load(const float *source) {
    vec values;
    memcpy(&values, source, sizeof values);
    return values;
}

static inline void vec_store(float *target, vec values) {
    memcpy(target, &values, sizeof values);
}

/* Stores the lanes that fit in the `room` left in an array, which must be positive. */
static inline void vec_store_upto(float *target, vec values, int64_t room) {
    if (room >= LANES)
        vec_store(target, values);
    else
        vec_store_first(target, values, (int)room);
}

/* The lanes of a vector that lie within the `room` left in an array, as bits. */
static inline unsigned lanes_within(int64_t room) {
    return (1U << (room < LANES ? room : LANES)) - 1;
}

static inline vec vec_abs(vec values) {
    return (vec)((ivec)values & INT32_MAX);
}

/* Each round of zips halves the number of lanes that differ. */
static inline float vec_sum(vec values) {
    for (int width = LANES; width > 1; width /= 2)
        values = vec_zip_low(values, values, width) + vec_zip_high(values, values, width);
    return values[0];
}

/* Lane i gets the sum of the lanes of tile[i]. The tile is used up. */
ALWAYS_INLINE vec vec_sums(vec tile[LANES]) {
#pragma GCC unroll 4
    for (int width = LANES; width > 1; width /= 2) {
#pragma GCC unroll 8
        for (int i = 0; i < width / 2; i++) {
            const vec a = tile[i], b = tile[i + width / 2];
            tile[i] = vec_zip_low(a, b, width) + vec_zip_high(a, b, width);
        }
    }
    return tile[0];
}

static inline float vec_largest(vec values) {
    for (int width = LANES; width > 1; width /= 2)
        values = vec_max(vec_zip_low(values, values, width), vec_zip_high(values, values, width));
    return values[0];
}

/* Swaps the rows and columns of a square tile, by log2(LANES) perfect shuffles. */
ALWAYS_INLINE void vec_transpose(vec tile[LANES]) {
#pragma GCC unroll 4
    for (int width = LANES; width > 1; width /= 2) {
        vec zipped[LANES];
#pragma GCC unroll 8
        for (int64_t i = 0; i < LANES / 2; i++) {
            zipped[2 * i] = vec_zip_low(tile[i], tile[i + LANES / 2], width);
            zipped[2 * i + 1] = vec_zip_high(tile[i], tile[i + LANES / 2], width);
        }
#pragma GCC unroll 16
        for (int i = 0; i < LANES; i++)
            tile[i] = zipped[i];
    }
}

/* exp(x) for x <= 88, to a relative 3e-7; 0 where the result would not be a normal number.
 * With x = n ln 2 + r, it is 2^n times Taylor's series of exp(r). */
static inline vec vec_exp(vec x) {
    const vec lowest = vec_splat(-87);
    const vec clamped = vec_max(x, lowest);
    const float rounder = 0x1.8p23F; /* adding it leaves the nearest integer in the low bits */
    const vec shifted = clamped * 1.44269504F + rounder;
    const vec n = shifted - rounder;
    const vec r = clamped - n * 0.693359375F + n * 2.12194440e-4F;
    vec series = r * (1.0F / 720) + 1.0F / 120;
    series = series * r + 1.0F / 24;
    series = series * r + 1.0F / 6;
    series = series * r + 0.5F;
    series = series * r + 1;
    series = series * r + 1;
    const vec power = (vec)((((ivec)shifted + 127) & 0xff) << 23);
    return vec_select(vec_less(x, lowest), vec_splat(0), series * power);
}
