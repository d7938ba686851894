/* Turns tensors into the walks that element-wise kernels take. */
#pragma once

#include "core/tensor.h"

/* Sets `output` to the operation of `count` inputs, which must be on its device and broadcast to
 * its shape. A nullptr input stands for constants[i]. */
st_status st_tensor_walk(st_operation operation, int count, const st_tensor *const *inputs,
                         const float *constants, const st_tensor *output);
