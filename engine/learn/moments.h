/* Checks, means and sums of products of the rows of a matrix of floats, on any device. */
#pragma once

#include "core/tensor.h"
#include "kernels/algebra.h"

/* A contiguous tensor of two dimensions, as a matrix. */
static inline st_matrix st_matrix_of(const st_tensor *tensor) {
    return st_floats(tensor->data, tensor->shape[0], tensor->shape[1]);
}

/* Room for a dense matrix. The arena's status tells whether there was any. */
st_matrix st_arena_matrix(st_arena *arena, st_precision precision, int64_t rows, int64_t columns);

/* Fails at the first value that is not finite, is too large to square or is below `lowest`, and
 * names its row and column, counting from 1. */
st_status st_check_rows(const st_backend *backend, st_matrix rows, float lowest);

/* A user's tensor as contiguous rows on its own device, if it has two dimensions, is not empty and
 * passes st_check_rows with no lower limit. */
st_status st_checked_rows(const st_tensor *tensor, st_tensor **rows);

/* Rows, less one mean for each column, which is taken off block by block as they are used. */
typedef struct {
    const st_backend *backend;
    st_matrix rows;
    const double *means; /* on the device; nullptr for rows that are to be taken as they are */
} st_centred;

/* Finds the means, and keeps them in an arena of the device's. */
st_status st_centre(const st_backend *backend, st_matrix rows, st_arena *arena,
                    st_centred *centred);

/* With X the centred rows, these set a whole symmetric matrix on the host to X'X (columns x
 * columns) or to XX' (rows x rows). Blocks are multiplied in `precision` and summed in double:
 * single takes half the time, and leaves errors of about 1e-7 of the largest eigenvalue. */
st_status st_scatter_matrix(const st_centred *centred, st_precision precision, double *scatter);
st_status st_gram_matrix(const st_centred *centred, st_precision precision, double *gram);

/* result = X weights', for weights with X's number of columns. Products are in the precision of
 * `result`, whatever that of the weights. */
st_status st_project_rows(const st_centred *centred, st_matrix weights, st_matrix result);

/* result = weights X, for weights with a column for each row of X. Products are in the precision
 * of the weights, and the result is in floats. */
st_status st_combine_rows(const st_centred *centred, st_matrix weights, st_matrix result);
