/* What linear models keep about each column, on its way into tensors and out again. */
#pragma once

#include "learn/moments.h"

/* Room for a vector or a matrix of floats. */
st_status st_new_vector(const st_backend *backend, int64_t length, st_tensor **vector);
st_status st_new_matrix(const st_backend *backend, int64_t rows, int64_t columns,
                        st_tensor **matrix);

/* A vector on the device, from doubles on the host. */
st_status st_store_vector(const st_backend *backend, const double *values, int64_t length,
                          st_tensor **vector);

/* The other way, into an arena of the host's. */
st_status st_recall_vector(const st_tensor *vector, st_arena *host, double **values);

/* The means, as the nearest floats and what those are too large by. */
st_status st_store_means(const st_centred *centred, st_tensor **mean, st_tensor **rounding);

/* Centres checked rows by stored means, which are kept in an arena of the device's. */
st_status st_recall_means(const st_tensor *rows, const st_tensor *mean, const st_tensor *rounding,
                          st_arena *arena, st_centred *centred);

/* Fails unless a fitted array, which may have come from a file, lies on the device of `rows`, is
 * contiguous and not empty, and has `dims` dimensions of which the last is `length` long. */
st_status st_check_fitted(const st_tensor *rows, const st_tensor *fitted, int dims, int64_t length);
