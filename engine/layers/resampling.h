/* Tables of separable weighted sums, worked out once and in double for every back end. */
#pragma once

#include "kernels/map.h"

/* How one axis of one level is sampled. Output cell i lies at (i - (targets - 1) / 2) * step input
 * cells from the input's centre. Its weights are scaled to add up to 1. */
typedef struct {
    double step;
    double radius; /* in input cells; no weight lies beyond it */
    double (*weight)(double distance, double width);
    double width;
} st_axis_filter;

/* Linear interpolation, its triangle widened against aliasing when it shrinks. */
st_axis_filter st_linear_filter(double step);

/* The same for cubic interpolation. It overshoots at edges, and what falls below 0 is cut off. */
st_axis_filter st_cubic_filter(double step);

/* `filters` has two entries for each output level: down, then across. The tables go to `memory`. */
st_status st_resampling_new(const st_shape *input, const st_shape *output,
                            const st_axis_filter *filters, st_arena *memory,
                            st_resampling *resampling);
