/* Counter-based random numbers: a sequence is named by its keys, so no result depends on the order
 * of work or on the number of threads. The mixer is SplitMix64's (Steele, Lea and Flood, 2014). */
#pragma once

#include <math.h>

#include "core/integer.h"

typedef struct {
    uint64_t counter;
} st_random;

ST_INLINE uint64_t st_random_bits(st_random *random) {
    uint64_t bits = random->counter += 0x9e3779b97f4a7c15U;
    bits = (bits ^ (bits >> 30)) * 0xbf58476d1ce4e5b9U;
    bits = (bits ^ (bits >> 27)) * 0x94d049bb133111ebU;
    return bits ^ (bits >> 31);
}

/* The sequence of one attempt at one sample. `stream` tells apart the users of one seed. */
ST_INLINE st_random st_random_start(uint64_t seed, uint64_t stream, uint64_t sample,
                                    uint64_t attempt) {
    st_random random = {seed};
    random.counter = st_random_bits(&random) ^ stream;
    random.counter = st_random_bits(&random) ^ sample;
    random.counter = st_random_bits(&random) ^ attempt;
    random.counter = st_random_bits(&random);
    return random;
}

/* In [0, 1). */
ST_INLINE double st_random_uniform(st_random *random) {
    return (double)(st_random_bits(random) >> 11) * 0x1p-53;
}

/* One of 0..count-1. */
ST_INLINE int64_t st_random_below(st_random *random, int64_t count) {
    return (int64_t)(st_random_bits(random) % (uint64_t)count);
}

/* Box and Muller's transform. */
ST_INLINE double st_random_normal(st_random *random) {
    const double radius = sqrt(-2 * log(1 - st_random_uniform(random)));
    return radius * cos(2 * M_PI * st_random_uniform(random));
}
