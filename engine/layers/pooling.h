/* What C1 and C2 share: maxima that carry a disparity. */
#pragma once

#include "kernels/hmax.h"
#include "layers/layer.h"

st_disparity_use st_use_for_carry(st_carry carry);

/* Fills `output` with the maxima of the windows, or of the step's regions if `windows` is nullptr.
 */
st_status st_pool(const st_step *step, st_run *run, const st_pooling *windows, const st_map *input,
                  const st_map *output);
