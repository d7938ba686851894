/* Square sparse matrices: put together on the host, and multiplied on any device. */
#pragma once

#include "kernels/manifold.h"

/* A matrix A with its transpose, which together stand for M = A'A. */
typedef struct {
    st_sparse a, transposed;
    int64_t entries;
} st_sparse_pair;

/* I - W on the host, where row i of W has the weights of i's neighbours. Row and column i become
 * places[i], or stay where they are if that is nullptr. */
st_status st_sparse_residuals(int64_t count, st_neighbors graph, const double *weights,
                              const int64_t *places, st_arena *host, st_sparse_pair *pair);

st_status st_sparse_upload(const st_sparse_pair *pair, st_arena *device, st_sparse_pair *uploaded);
