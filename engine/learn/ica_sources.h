/* A pass over whitened patches z, which measures the sources y = Wz of a rotation W. It is all of
 * ICA's heavy work, and stays on the patches' device. */
#pragma once

#include "learn/moments.h"

/* A rotation of `size` filters, and what was last measured of it. All is on the host. */
typedef struct {
    int64_t size;
    double *rotation;   /* W, one filter a row */
    double *products;   /* G = E[tanh(y) y'] */
    double *peakedness; /* E[1 - tanh^2 y] - diag G: 0 for a Gaussian source, more if sparse */
    double *log_cosh;   /* E[log cosh y] */
} st_sources;

/* Room for them. The arena's status tells whether there was any. */
st_sources st_arena_sources(st_arena *host, int64_t size);

void st_copy_sources(const st_sources *from, st_sources *to);

st_status st_measure_sources(const st_backend *backend, st_matrix whitened, st_sources *sources);
