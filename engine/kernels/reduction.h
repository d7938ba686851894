/* Reductions in pieces, for every back end: a value makes a partial result, partial results merge
 * in any grouping, and the last one is finished. */
#pragma once

#include <math.h>

#include "core/integer.h"
#include "striate.h"

typedef struct {
    double value;  /* a sum, or the greatest value; the least is sought as the greatest -x */
    int64_t place; /* of that greatest value */
} st_partial;

ST_INLINE bool st_seeks_extreme(st_reduction reduction) {
    return reduction >= ST_REDUCE_MIN;
}

ST_INLINE bool st_seeks_least(st_reduction reduction) {
    return reduction == ST_REDUCE_MIN || reduction == ST_REDUCE_ARGMIN;
}

ST_INLINE bool st_seeks_place(st_reduction reduction) {
    return reduction == ST_REDUCE_ARGMIN || reduction == ST_REDUCE_ARGMAX;
}

ST_INLINE bool st_measures_spread(st_reduction reduction) {
    return reduction == ST_REDUCE_VARIANCE || reduction == ST_REDUCE_DEVIATION;
}

ST_INLINE bool st_sums_squares(st_reduction reduction) {
    return reduction == ST_REDUCE_NORM || st_measures_spread(reduction);
}

/* The result of no values. */
ST_INLINE st_partial st_partial_empty(st_reduction reduction) {
    const st_partial empty = {st_seeks_extreme(reduction) ? -INFINITY : 0, INT64_MAX};
    return empty;
}

ST_INLINE st_partial st_partial_of(st_reduction reduction, float value, int64_t place,
                                   double centre) {
    st_partial partial = {st_seeks_least(reduction) ? -value : value, place};
    if (st_sums_squares(reduction))
        partial.value = (value - centre) * (value - centre);
    return partial;
}

/* Whether `a` is greater, with NaN above all numbers. It has no branches, so loops vectorise. */
ST_INLINE bool st_exceeds(float a, float b) {
    return !(a <= b) & (b == b);
}

ST_INLINE st_partial st_partial_merge(st_reduction reduction, st_partial a, st_partial b) {
    if (!st_seeks_extreme(reduction)) {
        a.value += b.value;
        return a;
    }
    const st_partial earlier = a.place < b.place ? a : b, later = a.place < b.place ? b : a;
    return st_exceeds((float)later.value, (float)earlier.value) ? later : earlier;
}

ST_INLINE double st_partial_finish(st_reduction reduction, st_partial partial, int64_t length) {
    switch (reduction) {
    case ST_REDUCE_MEAN:
        return partial.value / (double)length;
    case ST_REDUCE_NORM:
        return sqrt(partial.value);
    case ST_REDUCE_VARIANCE:
        return partial.value / (double)(length - 1);
    case ST_REDUCE_DEVIATION:
        return sqrt(partial.value / (double)(length - 1));
    case ST_REDUCE_MIN:
        return -partial.value;
    case ST_REDUCE_ARGMIN:
    case ST_REDUCE_ARGMAX:
        return (double)partial.place;
    default:
        return partial.value;
    }
}
