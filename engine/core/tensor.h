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
#define ST_TENSOR(name) __attribute__((cleanup(st_tensor_drop))) st_tensor *name = NULL

static inline st_tensor *st_tensor_move(st_tensor **tensor) {
    st_tensor *moved = *tensor;
    *tensor = NULL;
    return moved;
}

bool st_tensor_is_contiguous(const st_tensor *tensor);
