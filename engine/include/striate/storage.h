/* Tensors and archives in files. A save that fails leaves the old file whole. Part of striate.h. */
#pragma once

/* Fails as a save to `path` would for want of a folder or of permission, and changes nothing. */
st_status st_check_writable(const char *path);

st_status st_bytes_save(const char *path, const char *bytes, size_t count);

/* Writes NumPy's .npy format, as float32 in row-major order. */
st_status st_npy_save(const char *path, const st_tensor *tensor);

/* Reads an array of any real type, byte order and array order onto the host. `overflows` counts the
 * values that were too large for a float and became infinite. */
st_status st_npy_load(const char *path, int64_t *overflows, st_tensor **result);

typedef struct {
    const char *name;
    const char *text; /* NULL for a tensor, which is stored as .npy */
    const st_tensor *tensor;
} st_archive_entry;

/* Writes a zip. The same entries always give the same bytes. */
st_status st_archive_save(const char *path, const st_archive_entry *entries, int count);

/* A zip that is open for reading. Messages name the entry, and leave naming the file to callers. */
typedef struct st_archive st_archive;

st_status st_archive_open(const char *path, st_archive **result);
void st_archive_free(st_archive *archive);

/* The text lasts until the archive is freed. */
st_status st_archive_text(st_archive *archive, const char *name, const char **text);
st_status st_archive_tensor(st_archive *archive, const char *name, st_tensor **result);
