/* Moving values between tensors, devices and the host's arrays. */
#include <stdckdint.h>
#include <string.h>

#include "tensor/walk.h"

static size_t bytes_of(const st_tensor *tensor) {
    return (size_t)st_tensor_count(tensor) * sizeof(float);
}

static const st_heap *heap_of(const st_tensor *tensor) {
    return tensor->backend->hardware->heap;
}

/* For tensors of one shape and device that do not overlap. */
static st_status copy_values(const st_tensor *source, const st_tensor *target) {
    return st_tensor_walk(ST_OP_COPY, 1, &source, nullptr, target);
}

static const float *last_value(const st_tensor *tensor) {
    const float *last = tensor->data;
    for (int dim = 0; dim < tensor->dims; dim++)
        last += (tensor->shape[dim] - 1) * tensor->stride[dim];
    return last;
}

static bool may_overlap(const st_tensor *a, const st_tensor *b) {
    return a->storage == b->storage && st_tensor_count(a) > 0 && a->data <= last_value(b) &&
           b->data <= last_value(a);
}

static st_status locate(const st_tensor *tensor, int64_t position, float **place) {
    if (position < 0 || position >= st_tensor_count(tensor))
        return ST_FAIL(ST_INVALID, "a tensor of %s has no value number %.0f",
                       st_tensor_describe(tensor).text, (double)position + 1);
    *place = tensor->data;
    for (int dim = tensor->dims - 1; dim >= 0; dim--) {
        *place += position % tensor->shape[dim] * tensor->stride[dim];
        position /= tensor->shape[dim];
    }
    return ST_OK;
}

st_status st_tensor_get(const st_tensor *tensor, int64_t position, float *value) {
    float *place;
    ST_TRY(locate(tensor, position, &place));
    return heap_of(tensor)->download(value, place, sizeof *value);
}

st_status st_tensor_set(st_tensor *tensor, int64_t position, float value) {
    float *place;
    ST_TRY(locate(tensor, position, &place));
    return heap_of(tensor)->upload(place, &value, sizeof value);
}

st_status st_tensor_fill(st_tensor *tensor, float value) {
    const st_tensor *none = nullptr;
    return st_tensor_walk(ST_OP_COPY, 1, &none, &value, tensor);
}

st_status st_tensor_clone(const st_tensor *tensor, st_tensor **result) {
    ST_TENSOR(copy);
    ST_TRY(st_tensor_new(st_tensor_device(tensor), tensor->dims, tensor->shape, &copy));
    ST_TRY(copy_values(tensor, copy));
    *result = st_tensor_move(&copy);
    return ST_OK;
}

st_status st_tensor_read(const st_tensor *tensor, float *values) {
    ST_TENSOR(copy);
    if (!st_tensor_is_contiguous(tensor))
        ST_TRY(st_tensor_clone(tensor, &copy));
    return heap_of(tensor)->download(values, copy ? copy->data : tensor->data, bytes_of(tensor));
}

st_status st_tensor_write(st_tensor *tensor, const float *values) {
    if (st_tensor_is_contiguous(tensor))
        return heap_of(tensor)->upload(tensor->data, values, bytes_of(tensor));
    ST_TENSOR(staged);
    ST_TRY(st_tensor_new(st_tensor_device(tensor), tensor->dims, tensor->shape, &staged));
    ST_TRY(heap_of(staged)->upload(staged->data, values, bytes_of(staged)));
    return copy_values(staged, tensor);
}

st_status st_tensor_contiguous(const st_tensor *tensor, st_device device, st_tensor **result) {
    ST_TENSOR(source);
    ST_TRY(st_tensor_is_contiguous(tensor) ? st_tensor_view(tensor, &source)
                                           : st_tensor_clone(tensor, &source));
    if (device == st_tensor_device(tensor)) {
        *result = st_tensor_move(&source);
        return ST_OK;
    }
    ST_TENSOR(moved);
    ST_TRY(st_tensor_new(device, tensor->dims, tensor->shape, &moved));
    ST_TRY(device == ST_CPU ? st_tensor_read(source, moved->data)
                            : st_tensor_write(moved, source->data));
    *result = st_tensor_move(&moved);
    return ST_OK;
}

/* Whether two shapes agree in every dimension but `free_dim`. */
static bool shapes_agree(const st_tensor *a, const st_tensor *b, int free_dim) {
    bool agree = a->dims == b->dims;
    for (int dim = 0; dim < a->dims && agree; dim++)
        agree = dim == free_dim || a->shape[dim] == b->shape[dim];
    return agree;
}

st_status st_tensor_copy(const st_tensor *source, st_tensor *target) {
    if (!shapes_agree(source, target, -1))
        return ST_FAIL(ST_INVALID, "cannot copy a tensor of %s into one of %s",
                       st_tensor_describe(source).text, st_tensor_describe(target).text);
    ST_TENSOR(staged);
    if (source->backend != target->backend)
        ST_TRY(st_tensor_contiguous(source, st_tensor_device(target), &staged));
    else if (may_overlap(source, target))
        ST_TRY(st_tensor_clone(source, &staged));
    return copy_values(staged ? staged : source, target);
}

st_status st_tensor_join(const st_tensor *const *parts, int count, int dim, st_tensor **result) {
    if (count < 1)
        return ST_FAIL(ST_INVALID, "there are no tensors to join");
    ST_TRY(st_tensor_check_dim(parts[0], dim));
    int64_t shape[ST_MAX_DIMS];
    memcpy(shape, parts[0]->shape, sizeof shape);
    for (int i = 1; i < count; i++) {
        ST_TRY(st_tensor_check_devices(parts[0], parts[i]));
        if (!shapes_agree(parts[0], parts[i], dim))
            return ST_FAIL(ST_INVALID,
                           "cannot join tensor 1 (%s) and tensor %d (%s) along dimension %d; "
                           "their other sizes must agree",
                           st_tensor_describe(parts[0]).text, i + 1,
                           st_tensor_describe(parts[i]).text, dim + 1);
        if (ckd_add(&shape[dim], shape[dim], parts[i]->shape[dim]))
            return ST_FAIL(ST_INVALID, "the joined tensor would be too large");
    }
    ST_TENSOR(joined);
    ST_TRY(st_tensor_new(st_tensor_device(parts[0]), parts[0]->dims, shape, &joined));
    st_tensor place = *joined;
    for (int i = 0; i < count && st_tensor_count(joined) > 0; i++) {
        place.shape[dim] = parts[i]->shape[dim];
        ST_TRY(copy_values(parts[i], &place));
        place.data += place.shape[dim] * place.stride[dim];
    }
    *result = st_tensor_move(&joined);
    return ST_OK;
}
