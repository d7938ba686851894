/* The kernels behind tensors. */
#pragma once

#include "core/backend.h"
#include "core/integer.h"

#ifdef __cplusplus
extern "C" {
#endif

enum { ST_MOST_INPUTS = 3 };

/* Where a walk finds its values. */
typedef struct {
    float *data; /* NULL if every value is `constant` */
    float constant;
    bool is_dense; /* whether value i of the walk is data[i] */
    int64_t stride[ST_MAX_DIMS];
} st_strided;

/* A row-major visit to the matching values of several tensors. It has at least one dimension and
 * one value, and neighbouring dimensions are merged wherever all strides allow. */
typedef struct {
    int dims, inputs;
    int64_t count;
    int64_t shape[ST_MAX_DIMS];
    st_strided input[ST_MOST_INPUTS];
    st_strided output;
} st_walk;

ST_KERNEL st_status kernel_elementwise(st_operation operation, const st_walk *walk);

struct st_tensor_kernels {
    __typeof__(kernel_elementwise) *elementwise;
};

#ifdef __cplusplus
}
#endif
