#include "io/column_major.h"

static st_status reverse_dims(const st_tensor *tensor, st_tensor **result) {
    int order[ST_MAX_DIMS] = {};
    for (int dim = 0; dim < tensor->dims; dim++)
        order[dim] = tensor->dims - 1 - dim;
    return st_tensor_permute(tensor, order, result);
}

st_status st_column_major_new(int dims, const int64_t *shape, st_tensor **result) {
    int64_t reversed[ST_MAX_DIMS] = {};
    for (int dim = 0; dim < dims; dim++)
        reversed[dim] = shape[dims - 1 - dim];
    ST_TENSOR(stored);
    ST_TRY(st_tensor_new(ST_CPU, dims, reversed, &stored));
    return reverse_dims(stored, result);
}

st_status st_column_major_values(const st_tensor *tensor, st_tensor **result) {
    ST_TENSOR(reversed);
    ST_TRY(reverse_dims(tensor, &reversed));
    return st_tensor_contiguous(reversed, ST_CPU, result);
}
