/* Matrix products of tensors. */
#include <string.h>

#include "core/tensor.h"
#include "kernels/algebra.h"

/* The size of the dimension that a product sums over, in its right factor. */
static int64_t depth_of(const st_tensor *b) {
    return b->shape[st_max(b->dims - 2, 0)];
}

static st_status check_factors(const st_tensor *a, const st_tensor *b) {
    ST_TRY(st_tensor_check_devices(a, b));
    const char *fault = nullptr;
    if (a->dims == 0 || b->dims == 0)
        fault = "use * for a single value";
    else if (a->shape[a->dims - 1] != depth_of(b))
        fault = "the first needs as many columns as the second has rows";
    else if (b->dims > 2 && (a->dims != b->dims ||
                             memcmp(a->shape, b->shape, (b->dims - 2) * sizeof *b->shape) != 0))
        fault = "stacks of matrices must agree in all but their last two sizes";
    if (fault)
        return ST_FAIL(ST_INVALID, "cannot multiply matrices of %s and %s; %s",
                       st_tensor_describe(a).text, st_tensor_describe(b).text, fault);
    return ST_OK;
}

/* A tensor's values as rows of `columns`. BLAS reads a narrowed or transposed matrix where it lies;
 * anything else is made contiguous, and kept by `owner`. */
static st_status as_matrix(const st_tensor *tensor, int64_t columns, st_tensor **owner,
                           st_matrix *matrix) {
    const int64_t rows = st_tensor_count(tensor) / columns;
    *matrix = st_floats(tensor->data, rows, columns);
    if (tensor->dims == 2 && tensor->stride[1] == 1 && tensor->stride[0] >= columns) {
        matrix->pitch = tensor->stride[0];
    } else if (tensor->dims == 2 && tensor->stride[0] == 1 && tensor->stride[1] >= rows) {
        matrix->pitch = tensor->stride[1];
        matrix->transposed = true;
    } else {
        ST_TRY(st_tensor_contiguous(tensor, st_tensor_device(tensor), owner));
        matrix->values = (*owner)->data;
    }
    return ST_OK;
}

static st_status multiply_into(const st_tensor *a, const st_tensor *b, st_tensor *product) {
    const int64_t depth = depth_of(b), columns = b->dims > 1 ? b->shape[b->dims - 1] : 1;
    if (depth == 0 || st_tensor_count(product) == 0)
        return st_tensor_fill(product, 0);
    ST_TENSOR(left_owner);
    ST_TENSOR(right_owner);
    st_matrix left, right;
    ST_TRY(as_matrix(a, depth, &left_owner, &left));
    ST_TRY(as_matrix(b, columns, &right_owner, &right));
    const st_matrix target = st_floats(product->data, left.rows, columns);
    const int64_t pairs = right.rows / depth, rows = left.rows / pairs;
    for (int64_t pair = 0; pair < pairs; pair++)
        ST_TRY(a->backend->algebra->multiply(1, st_row_block(left, pair * rows, rows),
                                             st_row_block(right, pair * depth, depth), 0,
                                             st_row_block(target, pair * rows, rows)));
    return ST_OK;
}

st_status st_tensor_matmul(const st_tensor *a, const st_tensor *b, st_tensor **result) {
    ST_TRY(check_factors(a, b));
    st_tensor layout = *a;
    if (b->dims == 1)
        layout.dims--;
    else
        layout.shape[a->dims - 1] = b->shape[b->dims - 1];
    ST_TENSOR(product);
    ST_TRY(st_tensor_new(st_tensor_device(a), layout.dims, layout.shape, &product));
    ST_TRY(multiply_into(a, b, product));
    *result = st_tensor_move(&product);
    return ST_OK;
}
