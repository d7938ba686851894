/* Element-wise operations, with broadcasting. */
#include "kernels/operation.h"
#include "kernels/tensor.h"
#include "tensor/walk.h"

/* Widens the shape of `common` so that `tensor` broadcasts to it. */
static st_status broadcast(const st_tensor *tensor, st_tensor *common) {
    const st_tensor *longer = tensor->dims > common->dims ? tensor : common;
    const st_tensor *shorter = longer == tensor ? common : tensor;
    st_tensor widened = *longer;
    for (int dim = 0; dim < shorter->dims; dim++) {
        int64_t *size = &widened.shape[longer->dims - shorter->dims + dim];
        if (*size == 1)
            *size = shorter->shape[dim];
        else if (shorter->shape[dim] != *size && shorter->shape[dim] != 1)
            return ST_FAIL(ST_INVALID,
                           "cannot combine tensors of %s and %s; from the last dimension back, "
                           "their sizes must be equal or 1",
                           st_tensor_describe(common).text, st_tensor_describe(tensor).text);
    }
    *common = widened;
    return ST_OK;
}

st_status st_tensor_apply(st_operation operation, const st_operand *operands, int count,
                          st_tensor **result) {
    if ((unsigned)operation > ST_OP_WHERE || count != st_operand_count(operation))
        return ST_FAIL(ST_INVALID, "there is no operation %d of %d operands", operation, count);
    const st_tensor *inputs[ST_MOST_INPUTS];
    float constants[ST_MOST_INPUTS];
    st_tensor common = {};
    for (int i = 0; i < count; i++) {
        inputs[i] = operands[i].tensor;
        constants[i] = operands[i].number;
        if (inputs[i] && !common.backend) {
            common = *inputs[i];
        } else if (inputs[i]) {
            ST_TRY(st_tensor_check_devices(&common, inputs[i]));
            ST_TRY(broadcast(inputs[i], &common));
        }
    }
    if (!common.backend)
        return ST_FAIL(ST_INVALID, "at least one operand must be a tensor");
    /* The commonest power is exact, and far quicker, as a product. */
    if (operation == ST_OP_POWER && !inputs[1] && constants[1] == 2) {
        operation = ST_OP_MULTIPLY;
        inputs[1] = inputs[0];
    }
    ST_TENSOR(output);
    ST_TRY(st_tensor_new(st_tensor_device(&common), common.dims, common.shape, &output));
    ST_TRY(st_tensor_walk(operation, count, inputs, constants, output));
    *result = st_tensor_move(&output);
    return ST_OK;
}
