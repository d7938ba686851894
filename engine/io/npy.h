/* Arrays in NumPy's .npy format. */
#pragma once

#include "io/npy_header.h"

/* As st_npy_load, but its messages do not name the source. */
st_status st_npy_read(st_byte_source *source, int64_t *overflows, st_tensor **result);

/* The same, once the header has been read. */
st_status st_npy_read_values(st_byte_source *source, const st_npy_layout *layout,
                             int64_t *overflows, st_tensor **result);
