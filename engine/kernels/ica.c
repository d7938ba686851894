#include "kernels/ica.h"

const struct st_ica_kernels ica_kernels = {
    .squash = kernel_squash,
};
