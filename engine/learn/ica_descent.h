/* The fast solver: it reaches a fixed point of FastICA in far fewer passes over the patches. */
#pragma once

#include "learn/ica_sources.h"

/* Moves `sources` from the rotation that they hold until they converge, the passes are used up or
 * no step helps, and leaves them measured. Sets the report's `passes` and `change`. */
st_status st_descend(const st_backend *backend, st_matrix whitened, const st_ica_options *options,
                     st_sources *sources, st_ica_report *report);
