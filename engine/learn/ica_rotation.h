/* Ways to move a rotation, as square matrices of doubles on the host. */
#pragma once

#include "learn/ica_sources.h"

/* product = a b, on the host. */
st_status st_host_product(st_matrix a, st_matrix b, st_matrix product);

/* Replaces A by the orthogonal matrix nearest to it, (AA')^(-1/2) A. */
st_status st_orthogonalise(double *matrix, int64_t size);

/* Turns a rotation W by the angles in an antisymmetric D: turned = (I - D/2)^-1 (I + D/2) W. This
 * is Cayley's transform, which is orthogonal for any D and costs one linear solve. */
st_status st_turn(const double *rotation, const double *angles, int64_t size, double *turned);

/* One symmetric FastICA step from measured sources (Hyvarinen, 1999) is W <- step W. `change` is
 * the most that it moves a filter, in 1 - |cos|. */
st_status st_fastica_step(const st_sources *sources, double *step, double *change);
