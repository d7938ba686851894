#include "kernels/map.h"

const struct st_map_kernels map_kernels = {
    .inspect = kernel_inspect,
    .resample = kernel_resample,
    .flatten = kernel_flatten,
    .count_active = kernel_count_active,
    .copy_patches = kernel_copy_patches,
};
