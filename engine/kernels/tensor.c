#include "kernels/tensor.h"

const struct st_tensor_kernels tensor_kernels = {
    .elementwise = kernel_elementwise,
};
