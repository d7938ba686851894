#include "kernels/tensor.h"

const struct st_tensor_kernels tensor_kernels = {
    .elementwise = kernel_elementwise,
    .reduce = kernel_reduce,
    .sort = kernel_sort,
    .gather = kernel_gather,
};
