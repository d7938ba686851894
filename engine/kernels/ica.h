/* What fitting ICA needs besides matrix products. */
#pragma once

#include "kernels/algebra.h"

#ifdef __cplusplus
extern "C" {
#endif

/* Rows are summed in runs this long. A run then takes one logarithm, of a product of factors in
 * (1/2, 1] that cannot vanish: log cosh y = |y| + log((1 + exp(-2|y|)) / 2). */
constexpr int ST_SQUASH_RUN = 64;

/* Sets `squashed` to tanh(sources). Row r of `sums` gets, for run r of the rows, each column's sum
 * of tanh^2 and then each column's sum of log cosh. All are floats. */
ST_KERNEL st_status kernel_squash(st_matrix sources, st_matrix squashed, st_matrix sums);

struct st_ica_kernels {
    __typeof__(kernel_squash) *squash;
};

#ifdef __cplusplus
}
#endif
