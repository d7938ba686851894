/* Writes zip archives, by libzip. The same entries always give the same bytes. */
#pragma once

#include "io/npy_header.h"

typedef struct {
    const char *name;
    const char *comment;  /* may be nullptr */
    st_npy_header header; /* goes before the body, unless its size is 0 */
    const void *body;
    size_t body_size;
    st_tensor *held; /* what `body` points into, if it is a tensor */
} st_zip_entry;

typedef struct {
    st_zip_entry *list;
    int count;
} st_zip_entries;

/* Cleared entries. */
st_status st_zip_entries_new(int count, st_zip_entries *entries);
void st_zip_entries_free(st_zip_entries *entries);

/* Makes an entry a tensor in the .npy format. */
st_status st_zip_entry_hold(st_zip_entry *entry, const st_tensor *tensor);

st_status st_zip_save(const char *path, const st_zip_entries *entries, bool compress);
