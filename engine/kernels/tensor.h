/* The kernels behind tensors. */
#pragma once

#include <string.h>

#include "core/backend.h"
#include "core/integer.h"

#ifdef __cplusplus
extern "C" {
#endif

constexpr int ST_MOST_INPUTS = 3;

/* Where a walk finds its values. */
typedef struct {
    float *data; /* nullptr if every value is `constant` */
    float constant;
    bool is_dense; /* whether value i of the walk is data[i] */
    int64_t stride[ST_MAX_DIMS];
} st_strided;

/* The least size of the matrices in a transposition: as many values as the widest vector holds. */
constexpr int ST_LEAST_TRANSPOSED = 16;

/* A row-major visit to the matching values of several tensors. It has at least one dimension and
 * one value, and neighbouring dimensions are merged wherever all strides allow. */
typedef struct {
    int dims, inputs;
    bool is_transposition; /* a copy of matrices stored by columns into ones stored by rows */
    int64_t count;
    int64_t shape[ST_MAX_DIMS];
    st_strided input[ST_MOST_INPUTS];
    st_strided output;
} st_walk;

/* Contiguous values as outer x length x inner, none of them 0. A line runs along the middle
 * dimension; lines are numbered in row-major order of the other two. */
typedef struct {
    const float *values;
    int64_t outer, length, inner;
} st_lines;

/* Where a line starts in an array whose lines have `length` values, `inner` apart. */
ST_INLINE int64_t st_line_start(int64_t line, int64_t length, int64_t inner) {
    return line / inner * length * inner + line % inner;
}

/* A value's rank above its place, so that keys are distinct and sort as whole numbers. */
ST_INLINE uint64_t st_sort_key(float value, uint32_t place, bool descending) {
    const uint32_t sign = 0x80000000U;
    uint32_t bits;
    memcpy(&bits, &value, sizeof bits);
    uint32_t rank = bits & sign ? -bits : bits | sign; /* the same for 0 and -0 */
    if (value != value)
        rank = UINT32_MAX;
    return (uint64_t)(descending ? ~rank : rank) << 32 | place;
}

ST_KERNEL st_status kernel_elementwise(st_operation operation, const st_walk *walk);

/* One result a line. Squares are of the distance from the line's centre, or from 0 if `centres` is
 * nullptr. The order of additions depends on the shape alone. */
ST_KERNEL st_status kernel_reduce(st_reduction reduction, st_lines lines, const double *centres,
                                  double *results);

/* The first `count` values of each sorted line, and their places: outer x count x inner. */
ST_KERNEL st_status kernel_sort(st_lines lines, int64_t count, bool descending, float *values,
                                float *places);

/* The values at `count` places of each line: outer x count x inner. */
ST_KERNEL st_status kernel_gather(st_lines lines, const int64_t *places, int64_t count,
                                  float *values);

struct st_tensor_kernels {
    __typeof__(kernel_elementwise) *elementwise;
    __typeof__(kernel_reduce) *reduce;
    __typeof__(kernel_sort) *sort;
    __typeof__(kernel_gather) *gather;
};

#ifdef __cplusplus
}
#endif
