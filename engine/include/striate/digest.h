/* Digests, which tell whether data has changed: 128 bits of XXH3. Part of striate.h. */
#pragma once

typedef struct {
    unsigned char bytes[16];
} st_digest;

st_digest st_bytes_digest(const void *bytes, size_t count);

/* Of the shape and the values, wherever they lie. */
st_status st_tensor_digest(const st_tensor *tensor, st_digest *digest);

/* Of `count` items from `first` on. An image file counts by its bytes and by how it is read, and
 * is not decoded; any other image counts by its pixels. */
st_status st_dataset_digest(const st_dataset *data, int64_t first, int64_t count,
                            st_digest *digest);
