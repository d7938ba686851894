/* Counted storage, and the views over it. */
#include "core/tensor.h"

#include <inttypes.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>

#include "core/integer.h"

struct st_storage {
    _Atomic int64_t users;
    st_block *block;
};

/* Gives `layout` a shape and row-major strides. */
static st_status lay_out(int dims, const int64_t *shape, st_tensor *layout) {
    if (dims < 0 || dims > ST_MAX_DIMS)
        return ST_FAIL(ST_INVALID, "a tensor has at most %d dimensions, not %d", ST_MAX_DIMS, dims);
    layout->dims = dims;
    int64_t stride = 1;
    for (int dim = dims - 1; dim >= 0; dim--) {
        if (shape[dim] < 0)
            return ST_FAIL(ST_INVALID, "a tensor cannot have a size of %" PRId64, shape[dim]);
        if ((double)stride * (double)shape[dim] > 0x1p53)
            return ST_FAIL(ST_INVALID, "a tensor cannot have more than 2^53 values");
        layout->shape[dim] = shape[dim];
        layout->stride[dim] = stride;
        stride *= st_max(shape[dim], 1);
    }
    return ST_OK;
}

st_status st_tensor_view(const st_tensor *layout, st_tensor **result) {
    st_tensor *view = malloc(sizeof *view);
    if (!view)
        return ST_FAIL(ST_NO_MEMORY, "out of host memory");
    *view = *layout;
    view->storage->users++;
    *result = view;
    return ST_OK;
}

st_status st_tensor_new(st_device device, int dims, const int64_t *shape, st_tensor **result) {
    st_tensor layout = {};
    ST_TRY(lay_out(dims, shape, &layout));
    ST_TRY(st_backend_of(device, &layout.backend));
    st_block *block;
    ST_TRY(st_block_new(layout.backend->hardware->heap, st_tensor_count(&layout), sizeof(float),
                        &block));
    layout.data = block->data;
    layout.storage = malloc(sizeof *layout.storage);
    st_tensor *tensor = malloc(sizeof *tensor);
    if (!layout.storage || !tensor) {
        free(tensor);
        free(layout.storage);
        st_block_free(block);
        return ST_FAIL(ST_NO_MEMORY, "out of host memory");
    }
    atomic_init(&layout.storage->users, 1);
    layout.storage->block = block;
    *tensor = layout;
    *result = tensor;
    return ST_OK;
}

void st_tensor_free(st_tensor *tensor) {
    if (tensor && atomic_fetch_sub(&tensor->storage->users, 1) == 1) {
        st_block_free(tensor->storage->block);
        free(tensor->storage);
    }
    free(tensor);
}

st_device st_tensor_device(const st_tensor *tensor) {
    return tensor->backend->hardware->device;
}

int st_tensor_dims(const st_tensor *tensor) {
    return tensor->dims;
}

const int64_t *st_tensor_shape(const st_tensor *tensor) {
    return tensor->shape;
}

int64_t st_tensor_count(const st_tensor *tensor) {
    int64_t count = 1;
    for (int dim = 0; dim < tensor->dims; dim++)
        count *= tensor->shape[dim];
    return count;
}

bool st_tensor_is_contiguous(const st_tensor *tensor) {
    int64_t stride = 1;
    for (int dim = tensor->dims - 1; dim >= 0; dim--) {
        if (tensor->shape[dim] > 1 && tensor->stride[dim] != stride)
            return st_tensor_count(tensor) == 0;
        stride *= tensor->shape[dim];
    }
    return true;
}

st_shape_text st_tensor_describe(const st_tensor *tensor) {
    st_shape_text shape = {"a single value"};
    size_t length = 0;
    for (int dim = 0; dim < tensor->dims; dim++)
        length += snprintf(shape.text + length, sizeof shape.text - length, "%s%" PRId64,
                           dim > 0 ? " x " : "", tensor->shape[dim]);
    return shape;
}

st_status st_tensor_check_dim(const st_tensor *tensor, int dim) {
    if (dim < 0 || dim >= tensor->dims)
        return ST_FAIL(ST_INVALID, "a tensor of %s has no dimension %" PRId64,
                       st_tensor_describe(tensor).text, (int64_t)dim + 1);
    return ST_OK;
}

st_status st_tensor_check_devices(const st_tensor *a, const st_tensor *b) {
    const char *first = st_device_name(st_tensor_device(a));
    if (a->backend != b->backend)
        return ST_FAIL(ST_INVALID, "one tensor is on %s and another on %s; move it with :to('%s')",
                       first, st_device_name(st_tensor_device(b)), first);
    return ST_OK;
}

st_status st_tensor_narrow(const st_tensor *tensor, int dim, int64_t first, int64_t count,
                           st_tensor **result) {
    ST_TRY(st_tensor_check_dim(tensor, dim));
    if (first < 0 || count < 0 || count > tensor->shape[dim] - first)
        return ST_FAIL(ST_INVALID, "%.0f to %.0f is outside dimension %d of a tensor of %s",
                       (double)first + 1, (double)first + (double)count, dim + 1,
                       st_tensor_describe(tensor).text);
    st_tensor layout = *tensor;
    layout.shape[dim] = count;
    if (st_tensor_count(&layout) > 0)
        layout.data += first * layout.stride[dim];
    return st_tensor_view(&layout, result);
}

st_status st_tensor_select(const st_tensor *tensor, int dim, int64_t index, st_tensor **result) {
    st_tensor *slice;
    ST_TRY(st_tensor_narrow(tensor, dim, index, 1, &slice));
    slice->dims--;
    for (int later = dim; later < slice->dims; later++) {
        slice->shape[later] = slice->shape[later + 1];
        slice->stride[later] = slice->stride[later + 1];
    }
    *result = slice;
    return ST_OK;
}

st_status st_tensor_permute(const st_tensor *tensor, const int *order, st_tensor **result) {
    st_tensor layout = *tensor;
    bool is_taken[ST_MAX_DIMS] = {false};
    for (int dim = 0; dim < tensor->dims; dim++) {
        ST_TRY(st_tensor_check_dim(tensor, order[dim]));
        if (is_taken[order[dim]])
            return ST_FAIL(ST_INVALID, "the new order has dimension %d twice", order[dim] + 1);
        is_taken[order[dim]] = true;
        layout.shape[dim] = tensor->shape[order[dim]];
        layout.stride[dim] = tensor->stride[order[dim]];
    }
    return st_tensor_view(&layout, result);
}

st_status st_tensor_reshape(const st_tensor *tensor, int dims, const int64_t *shape,
                            st_tensor **result) {
    st_tensor layout = *tensor;
    ST_TRY(lay_out(dims, shape, &layout));
    if (st_tensor_count(&layout) != st_tensor_count(tensor))
        return ST_FAIL(ST_INVALID, "cannot reshape %s (%" PRId64 " values) to %s (%" PRId64 ")",
                       st_tensor_describe(tensor).text, st_tensor_count(tensor),
                       st_tensor_describe(&layout).text, st_tensor_count(&layout));
    ST_TENSOR(contiguous);
    ST_TRY(st_tensor_contiguous(tensor, st_tensor_device(tensor), &contiguous));
    layout.data = contiguous->data;
    layout.storage = contiguous->storage;
    return st_tensor_view(&layout, result);
}
