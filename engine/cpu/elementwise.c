#include "kernels/tensor.h"

st_status kernel_elementwise(st_operation operation, const st_walk *walk) {
    (void)operation;
    const st_strided *input = &walk->input[0];
    const int last = walk->dims - 1;
    for (int64_t row = 0; row < walk->count / walk->shape[last]; row++) {
        int64_t from = 0, to = 0, rest = row;
        for (int dim = last - 1; dim >= 0; dim--) {
            from += rest % walk->shape[dim] * input->stride[dim];
            to += rest % walk->shape[dim] * walk->output.stride[dim];
            rest /= walk->shape[dim];
        }
        for (int64_t i = 0; i < walk->shape[last]; i++)
            walk->output.data[to + i * walk->output.stride[last]] =
                input->data ? input->data[from + i * input->stride[last]] : input->constant;
    }
    return ST_OK;
}
