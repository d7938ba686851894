/* The first half of ICA: patches in the coordinates of their principal axes, at unit variance. */
#pragma once

#include "learn/moments.h"

typedef struct {
    st_matrix whitened; /* patches x filters floats, on the device */
    st_matrix forward;  /* filters x values doubles on the host: axes over their deviations */
    st_matrix backward; /* the same axes, times their deviations */
    double variance;    /* the share of the patches' variance that the axes span */
} st_whitening;

/* Whitens rows of patches, each less its own mean. Fails unless they span `filters` dimensions.
 * The result lives in the two arenas. */
st_status st_whiten_patches(const st_backend *backend, st_matrix patches, int64_t filters,
                            st_arena *host, st_arena *device, st_whitening *whitening);
