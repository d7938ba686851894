/* The Cholesky factor U of M + shift I = U'U, for a sparse M = A'A, in double on any device.
 *
 * U is kept in panels of whole rows, each from the diagonal to the last column that can be other
 * than zero. That is all of a triangle for rows that fill many dimensions, and a narrow band for
 * rows that lie along few and are in a good order. */
#pragma once

#include "learn/sparse.h"

typedef struct {
    int64_t count;
    st_matrix *panels; /* their leading squares hold the inverses of U's */
    double values;     /* how many the panels hold */
    double products;   /* how many it takes to fill them */
} st_cholesky;

/* Finds the shapes of the panels from a matrix A on the host, and takes no room for them yet. */
st_status st_cholesky_plan(st_sparse a, st_arena *host, st_cholesky *factor);

/* Fills the panels, in an arena of the device's. The shift is the least that outweighs the rounding
 * of a matrix whose eigenvalues go up to `norm`. */
st_status st_cholesky_factorise(const st_backend *backend, const st_sparse_pair *pair, double norm,
                                st_arena *device, st_cholesky *factor);

/* Multiplies columns by the inverse of U'U. `spare` has their shape. */
st_status st_cholesky_solve(const st_backend *backend, const st_cholesky *factor, st_matrix columns,
                            st_matrix spare);
