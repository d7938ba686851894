/* The bytes of one variable in a file of version 5, inflated if they are compressed. */
#pragma once

#include <stdio.h>
#include <zlib.h>

#include "io/npy_header.h"

typedef struct {
    st_byte_source source; /* if it is compressed, `bytes_left` is only an upper bound */
    FILE *file;
    bool is_compressed;
    int64_t packed_left;
    z_stream stream;
    unsigned char packed[1 << 16];
} mat_element;

/* The element is the next `size` bytes of the file. It must be closed, even after a failure. */
st_status open_element(FILE *file, int64_t size, bool is_compressed, mat_element *element);
void close_element(mat_element *element);

/* Reads on to the checksum, if there is one. `whole_size` is what the element should inflate to. */
st_status finish_element(mat_element *element, int64_t whole_size);
