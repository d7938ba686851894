/* A column-major array is the row-major one of the reversed shape, with its dimensions reversed. */
#pragma once

#include "core/tensor.h"

/* A tensor on the host whose values, not yet set, lie from `data` on in column-major order. */
st_status st_column_major_new(int dims, const int64_t *shape, st_tensor **result);

/* A contiguous tensor on the host whose `data` has these values in column-major order. */
st_status st_column_major_values(const st_tensor *tensor, st_tensor **result);
