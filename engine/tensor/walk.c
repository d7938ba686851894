#include "tensor/walk.h"

#include "kernels/tensor.h"

/* The step along dimension `dim` of the output. Shapes line up at their last dimensions, and a
 * tensor repeats along one that it lacks. */
static int64_t step_along(const st_tensor *tensor, const st_tensor *output, int dim) {
    const int own = tensor ? dim - (output->dims - tensor->dims) : -1;
    return own < 0 || tensor->shape[own] == 1 ? 0 : tensor->stride[own];
}

static bool is_dense(const st_walk *walk, const st_strided *operand) {
    int64_t stride = 1;
    for (int dim = walk->dims - 1; dim >= 0; dim--) {
        if (operand->stride[dim] != stride)
            return false;
        stride *= walk->shape[dim];
    }
    return true;
}

static void swap(int64_t *values, int a, int b) {
    const int64_t first = values[a];
    values[a] = values[b];
    values[b] = first;
}

/* If a copy reads adjacent values along one dimension and writes them along the last, the first is
 * moved next to the last, so that kernels can work on squares of the two. */
static void find_transposition(st_walk *walk) {
    const int last = walk->dims - 1;
    if (walk->output.stride[last] != 1 || walk->shape[last] < ST_LEAST_TRANSPOSED)
        return;
    for (int dim = 0; dim < last; dim++) {
        if (walk->input[0].stride[dim] == 1 && walk->shape[dim] >= ST_LEAST_TRANSPOSED) {
            swap(walk->shape, dim, last - 1);
            swap(walk->input[0].stride, dim, last - 1);
            swap(walk->output.stride, dim, last - 1);
            walk->is_transposition = true;
            return;
        }
    }
}

st_status st_tensor_walk(st_operation operation, int count, const st_tensor *const *inputs,
                         const float *constants, const st_tensor *output) {
    st_walk walk = {.inputs = count, .count = st_tensor_count(output), .shape = {1}};
    if (walk.count == 0)
        return ST_OK;
    const st_tensor *tensors[ST_MOST_INPUTS + 1];
    st_strided *operands[ST_MOST_INPUTS + 1];
    for (int i = 0; i < count; i++) {
        tensors[i] = inputs[i];
        operands[i] = &walk.input[i];
        operands[i]->data = tensors[i] ? tensors[i]->data : nullptr;
        operands[i]->constant = tensors[i] ? 0 : constants[i];
    }
    tensors[count] = output;
    operands[count] = &walk.output;
    walk.output.data = output->data;
    for (int dim = 0; dim < output->dims; dim++) {
        const int64_t size = output->shape[dim];
        if (size == 1)
            continue;
        bool merges = walk.dims > 0;
        for (int i = 0; i <= count && merges; i++)
            merges =
                operands[i]->stride[walk.dims - 1] == size * step_along(tensors[i], output, dim);
        if (!merges)
            walk.shape[walk.dims++] = 1;
        walk.shape[walk.dims - 1] *= size;
        for (int i = 0; i <= count; i++)
            operands[i]->stride[walk.dims - 1] = step_along(tensors[i], output, dim);
    }
    if (walk.dims == 0)
        walk.dims = 1;
    if (operation == ST_OP_COPY)
        find_transposition(&walk);
    for (int i = 0; i <= count; i++)
        operands[i]->is_dense = tensors[i] && (walk.count == 1 || is_dense(&walk, operands[i]));
    return output->backend->tensor->elementwise(operation, &walk);
}
