/* The sum of a rectangle of values. */
#pragma once

#include "cpu/simd.h"

/* Row by row, so that no chain of additions is long enough to lose precision. */
static inline float sum_area(const float *values, int64_t pitch, int rows, int columns) {
    const int whole = columns - columns % LANES;
    const mask in_rest = vec_less(vec_lane_numbers(), vec_splat((float)(columns - whole)));
    vec total = vec_splat(0);
    for (int y = 0; y < rows; y++) {
        const float *row = values + y * pitch;
        vec sums = vec_select(in_rest, vec_load(row + whole), vec_splat(0));
        for (int x = 0; x < whole; x += LANES)
            sums += vec_load(row + x);
        total += sums;
    }
    return vec_sum(total);
}
