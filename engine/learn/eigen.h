/* Eigenvectors of a symmetric matrix, in double on the host. */
#pragma once

#include "core/status.h"

/* Overwrites a whole symmetric matrix, so that its first `count` rows are the unit eigenvectors of
 * its `count` largest eigenvalues. Those go to `values`, largest first. */
st_status st_symmetric_eigen(double *matrix, int64_t size, int64_t count, double *values);
