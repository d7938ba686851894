/* The header of NumPy's .npy format, as numpy.lib.format documents it: a magic string, a version, a
 * length, and then a Python dictionary as text. */
#pragma once

#include "core/status.h"

/* A file, or an entry of an archive. */
typedef struct {
    st_status (*read)(void *handle, void *target, size_t bytes); /* all of them, or it fails */
    void *handle;
    int64_t bytes_left;
} st_byte_source;

st_status st_take_bytes(st_byte_source *source, void *target, int64_t bytes);

typedef struct {
    char kind;     /* NumPy's letter, such as f for floating point */
    int item_size; /* in bytes */
    bool is_swapped, is_column_major;
    int dims;
    int64_t shape[ST_MAX_DIMS];
} st_npy_layout;

st_status st_npy_read_header(st_byte_source *source, st_npy_layout *layout);

/* What arrays of this kind hold, such as "complex numbers"; nullptr for real numbers. */
const char *st_npy_unreal_name(char kind);

/* A header is not trusted with an allocation until the values are known to be there. */
st_status st_npy_check_length(const st_npy_layout *layout, const st_byte_source *source);

typedef struct {
    size_t size;
    char bytes[320]; /* enough for ST_MAX_DIMS sizes of 19 digits */
} st_npy_header;

/* `size` is in bytes for numbers, and in characters for text. */
st_npy_header st_npy_header_of(char kind, int64_t size, int dims, const int64_t *shape);

/* What goes before a tensor's values. */
st_npy_header st_npy_header_for(const st_tensor *tensor);
