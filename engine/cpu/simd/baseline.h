/* Four lanes in the compiler's own terms, for any processor. Part of cpu/simd.h. */
#pragma once

#include <math.h>

#define INSTRUCTION_SET "baseline"
constexpr int LANES = 4;
constexpr int REGISTERS = 16;

typedef float vec [[gnu::vector_size(16)]];

/* One truth value a lane. Masks combine with & and |. */
typedef int32_t mask [[gnu::vector_size(16)]];

static inline mask vec_less(vec a, vec b) {
    return a < b;
}

static inline mask vec_less_equal(vec a, vec b) {
    return a <= b;
}

/* Bit i is lane i. */
static inline unsigned mask_bits(mask lanes) {
    return (lanes[0] & 1) | (lanes[1] & 2) | (lanes[2] & 4) | (lanes[3] & 8);
}

static inline vec vec_select(mask lanes, vec if_true, vec if_false) {
    return (vec)((lanes & (mask)if_true) | (~lanes & (mask)if_false));
}

/* These two give `b` where either is NaN. */
static inline vec vec_max(vec a, vec b) {
    return vec_select(a > b, a, b);
}

static inline vec vec_min(vec a, vec b) {
    return vec_select(a < b, a, b);
}

static inline vec vec_sqrt(vec values) {
    return (vec){sqrtf(values[0]), sqrtf(values[1]), sqrtf(values[2]), sqrtf(values[3])};
}

/* 1 / x for a normal x, to a few units in the last place. */
static inline vec vec_reciprocal(vec values) {
    return 1 / values;
}

/* a0 b0 a1 b1 ..., from the first and from the second halves. Zips come in rounds, whose last
 * argument halves from LANES to 2; only the outcome of all the rounds has to be as here. */
static inline vec vec_zip_low(vec a, vec b, int) {
    return (vec){a[0], b[0], a[1], b[1]};
}

static inline vec vec_zip_high(vec a, vec b, int) {
    return (vec){a[2], b[2], a[3], b[3]};
}

/* Stores the first `count` lanes, of 0..LANES. */
static inline void vec_store_first(float *target, vec values, int count) {
    for (int lane = 0; lane < count; lane++)
        target[lane] = values[lane];
}
