/* The lowest eigenvectors of a sparse M = A'A that are orthogonal to the constant, in double on any
 * device, by Knyazev's locally optimal block preconditioned conjugate gradients (2001). */
#pragma once

#include "learn/sparse.h"

/* `pair` is on the host, and so are the results: options->dims eigenvalues, lowest first, and
 * their unit eigenvectors as the columns of a dense matrix. Fills in the report, except for its
 * closed groups. */
st_status st_lowest_eigenvectors(const st_backend *backend, const st_sparse_pair *pair,
                                 const st_lle_options *options, double *values, double *vectors,
                                 st_lle_report *report);
