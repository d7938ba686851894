/* The ranks of what a symmetric matrix holds above its diagonal, on the host. */
#pragma once

#include "core/tensor.h"

typedef struct {
    uint32_t key;         /* ordered as the values are */
    uint16_t row, column; /* row < column */
} st_ranked_pair;

typedef struct {
    int64_t size, count;    /* rows, and pairs of them */
    st_ranked_pair *sorted; /* by rising value */
    /* A symmetric matrix of how many pairs have a lower value, less how many have a higher one.
     * That is twice the mean rank of equal values, less twice the mean of all ranks. */
    int32_t *ranks;
    double sum_of_squares; /* of the pairs' ranks */
} st_ranks;

/* Fails unless the tensor is square, finite and symmetric, and its values are not all equal. */
st_status st_rank_pairs(const st_tensor *matrix, st_arena *host, st_ranks *result);

/* The end of the run of equal values that starts at `first` among the sorted pairs. */
static inline int64_t st_end_of_ties(const st_ranks *ranks, int64_t first) {
    int64_t end = first + 1;
    while (end < ranks->count && ranks->sorted[end].key == ranks->sorted[first].key)
        end++;
    return end;
}
