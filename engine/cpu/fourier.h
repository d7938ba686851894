/* The two-dimensional Fourier transform of a tile, made for the first-level cache.
 *
 * Lanes hold neighbouring places of one tile. Lanes of different filters would need no shuffles,
 * but would make the working set a vector's width times larger than one tile. */
#pragma once

#include "cpu/simd.h"

typedef vec st_lanes;
#include "kernels/butterflies.h"

constexpr int LONG_ROUND = 16;
constexpr int SHORT_ROUND = ST_TILE / LONG_ROUND;
constexpr int STRIPS = ST_TILE / LANES;
constexpr int STRIPS_A_SET = LONG_ROUND / LANES;

/* LANES rows or columns of a tile, side by side. */
typedef struct {
    st_complex at[ST_TILE];
} strip;

/* A transform's input, in the order in which it is read. A set of strips holds the rows that meet
 * in a first round down the columns, so that this round can follow straight on their transposition
 * and its arithmetic can overlap the shuffles. */
typedef struct {
    strip strips[STRIPS];
} spectrum;

typedef struct {
    strip sets[SHORT_ROUND][STRIPS_A_SET];
    strip columns;
} transform_memory;

/* Sets the LANES columns from `left` on. */
void spectrum_set_columns(spectrum *target, int left, const strip *columns);

/* The value at row 0 and column 0 is in the first lane of this. */
static inline st_complex *spectrum_origin(spectrum *target) {
    return target->strips[0].at;
}

/* Does all of a transform but what finish_columns() does. */
void start_transform(const spectrum *source, transform_memory *memory);

/* The same for the sum of a[i] b[i], place by place, as far as the result's first `columns` need.
 * It is `b` that is fetched ahead, so that should be the one further from the cache. */
void start_transform_of_products(const spectrum *a, const spectrum *b, int count, int columns,
                                 transform_memory *memory);

/* Completes the LANES columns from `left` on. They last until the next call. */
strip *finish_columns(transform_memory *memory, int left);
