#include "kernels/hmax.h"

const struct st_hmax_kernels hmax_kernels = {
    .gabor = kernel_gabor,
    .inhibit = kernel_inhibit,
    .pool = kernel_pool,
    .peak = kernel_peak,
    .carry = kernel_carry,
    .match_at = kernel_match_at,
    .match_dense = kernel_match_dense,
    .templates = kernel_templates,
    .sparse_templates = kernel_sparse_templates,
};
