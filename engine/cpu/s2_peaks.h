#pragma once

#include "kernels/hmax.h"

/* kernel_templates for a reader of peaks alone. Depth, if there is any, has to be weighted. */
st_status search_for_peaks(const st_map *input, const st_dictionary *dictionary,
                           const st_matching *matching, const st_map *output);
