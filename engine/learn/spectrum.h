/* The principal components of centred rows X, from the smaller of XX' and X'X. */
#pragma once

#include "learn/moments.h"

/* All on the host. */
typedef struct {
    int64_t count;   /* of components; 0 if the rows are all the same */
    int64_t size;    /* of each vector */
    bool of_rows;    /* whether the vectors are those of XX', with an entry for each row */
    double *values;  /* eigenvalues, which are squared singular values, largest first */
    double *vectors; /* of unit length, one a row; room for size x size */
} st_spectrum;

/* Makes room, in an arena of the host's, for a matrix at `vectors` and for its spectrum. */
st_status st_spectrum_new(int64_t size, bool of_rows, st_arena *host, st_spectrum *spectrum);

/* Replaces that matrix by its components. It keeps those that PCA to `dims` dimensions would or,
 * if `dims` is 0, all that are not rounding error. */
st_status st_spectrum_solve(st_spectrum *spectrum, int64_t dims);

/* Both steps, for rows. */
st_status st_spectrum_of(const st_centred *centred, int64_t dims, st_arena *host,
                         st_spectrum *spectrum);

/* The precision that products need if they are to resolve an eigenvalue beside the largest. */
st_precision st_precision_for(double value, double largest);

/* The rows' coordinates along the components: rows x count doubles, in an arena of the device's.
 * A spectrum of rows needs only the back end of `centred`. */
st_status st_spectrum_scores(const st_spectrum *spectrum, const st_centred *centred,
                             st_arena *device, st_matrix *scores);
