/* Ridge regression on one-against-all targets, in the basis of the principal components. */
#pragma once

#include "learn/spectrum.h"

typedef struct {
    double lambda; /* 0 to have it chosen by leave-one-out error */
    double *bias;  /* each class's mean target, on the host */

    /* Doubles on the device, with a row for each class. They weigh the centred columns or, for a
     * spectrum of rows, the products with each centred row. */
    st_matrix weights;
} st_ridge;

/* Fails unless there are two classes or more, and one for each of `rows` rows. */
st_status st_check_classes(const st_classes *classes, int64_t rows);

/* Completes `ridge`, which has its lambda, in two arenas. `centred` is as st_spectrum_scores
 * needs it. */
st_status st_ridge_solve(const st_spectrum *spectrum, const st_centred *centred,
                         const st_classes *classes, st_arena *host, st_arena *device,
                         st_ridge *ridge);

/* The same for rows, after PCA to `dims` dimensions unless that is 0. The weights always belong to
 * the columns, and are floats. */
st_status st_ridge_fit(const st_centred *centred, const st_classes *classes, int64_t dims,
                       st_arena *host, st_arena *device, st_ridge *ridge);
