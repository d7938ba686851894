/* A few sure disparities of one pair, found with no range to go by. */
#pragma once

#include "core/tensor.h"

constexpr int ST_PROBE_GRID = 24; /* probes each way */

typedef struct {
    int count;
    float error; /* how far a right match may be off */
    float disparities[ST_PROBE_GRID * ST_PROBE_GRID];
} st_matches;

/* For contiguous host images of the same features x rows x columns. The result is in their pixels.
 */
st_status st_probe_pair(const st_tensor *left, const st_tensor *right, st_matches *matches);
