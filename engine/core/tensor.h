/* The inside of a tensor, for the rest of the engine. */
#pragma once

#include "core/backend.h"

struct st_tensor {
    float *data; /* the first value, in the back end's memory */
    int dims;
    int64_t shape[ST_MAX_DIMS];
    int64_t stride[ST_MAX_DIMS]; /* in values */
    const st_backend *backend;
    struct st_storage *storage;
};

static inline void st_tensor_drop(st_tensor **tensor) {
    st_tensor_free(*tensor);
}

/* Declares a tensor that is freed when it goes out of scope, unless st_tensor_move takes it. */
#define ST_TENSOR(name) [[gnu::cleanup(st_tensor_drop)]] st_tensor *name = nullptr

static inline st_tensor *st_tensor_move(st_tensor **tensor) {
    st_tensor *moved = *tensor;
    *tensor = nullptr;
    return moved;
}

bool st_tensor_is_contiguous(const st_tensor *tensor);

/* Another tensor over the same storage, as `layout` describes it: a tensor's struct, copied and
 * then edited. */
st_status st_tensor_view(const st_tensor *layout, st_tensor **result);

/* A contiguous copy on the same device. */
st_status st_tensor_clone(const st_tensor *tensor, st_tensor **result);

/* Fails unless the tensor has a dimension `dim`. Messages count dimensions from 1. */
st_status st_tensor_check_dim(const st_tensor *tensor, int dim);

/* Fails unless both are on one device. */
st_status st_tensor_check_devices(const st_tensor *a, const st_tensor *b);

typedef struct {
    char text[ST_MAX_DIMS * 24];
} st_shape_text;

/* For messages: `st_tensor_describe(tensor).text` is "2 x 3". */
st_shape_text st_tensor_describe(const st_tensor *tensor);
