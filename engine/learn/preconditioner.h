/* Rough inverses of a sparse M = A'A, which steer the search for its lowest eigenvectors.
 *
 * A polynomial in M needs no memory, and suits rows that fill many dimensions. Rows along few have
 * eigenvalues too small for that, but then the Cholesky factor is narrow. ST_SOLVER_AUTO starts
 * with the polynomial, and changes to the factor once that would cost less. */
#pragma once

#include "learn/cholesky.h"

typedef struct {
    const st_backend *backend;
    const st_sparse_pair *pair; /* on the device */
    st_arena *device;
    st_solver solver;
    bool is_factorised;
    st_cholesky factor;
    double norm;     /* no eigenvalue is known to be above it */
    int degree;      /* of the last polynomial */
    double products; /* the work of all polynomials so far */
} st_preconditioner;

/* `host_pair` and `pair` are the same matrices. The arenas must outlast the preconditioner. */
st_status st_preconditioner_start(const st_backend *backend, const st_sparse_pair *host_pair,
                                  const st_sparse_pair *pair, st_solver solver, st_arena *host,
                                  st_arena *device, st_preconditioner *result);

/* Multiplies columns of doubles by an inverse that is good for eigenvalues from `lowest` up. Some
 * eigenvalue must be known to reach `highest`. `spare` has room for twice the columns. */
st_status st_precondition(st_preconditioner *self, double lowest, double highest, st_matrix columns,
                          void *spare);
