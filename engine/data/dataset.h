/* The inside of a dataset, for the sources that implement one. */
#pragma once

#include "core/tensor.h"

typedef struct {
    /* As st_dataset_read and st_dataset_describe, with the index and the eye already checked. */
    st_status (*read)(const st_dataset *data, int64_t index, int eye, st_tensor **image);
    void (*describe)(const st_dataset *data, int64_t index, char *text, size_t capacity);

    /* Optional. As st_dataset_read_item of both eyes, where that is quicker than one by one. */
    st_status (*read_pair)(const st_dataset *data, int64_t index, st_tensor *images[2]);

    /* Optional. Fails where reading the item would, or its eyes differ in size, in less time. */
    st_status (*check)(const st_dataset *data, int64_t index);

    /* Optional. Tells an image from others without making it; else its pixels are digested. */
    st_status (*digest)(const st_dataset *data, int64_t index, int eye, st_digest *digest);

    /* Optional. Frees what the dataset holds outside its arena. */
    void (*destroy)(st_dataset *data);
} st_source;

/* The first member of every source's own struct. */
struct st_dataset {
    const st_source *source;
    int64_t size;
    int eyes;
    st_arena memory; /* on the host; holds the dataset itself */
    _Atomic int references;
};

/* A cleared struct of `bytes` that starts with an st_dataset. */
st_status st_dataset_new(const st_source *source, int64_t size, int eyes, size_t bytes,
                         st_dataset **data);

static inline void st_dataset_drop(st_dataset **data) {
    st_dataset_free(*data);
}

/* Declares a dataset that is freed when it goes out of scope; give out st_dataset_retain() of it.
 */
#define ST_DATASET(name) [[gnu::cleanup(st_dataset_drop)]] st_dataset *name = nullptr

st_dataset *st_dataset_retain(st_dataset *data);

/* A `describe` for items that have no name: "image 7" or "pair 7". */
void st_describe_by_number(const st_dataset *data, int64_t index, char *text, size_t capacity);

st_status st_dataset_check_index(const st_dataset *data, int64_t index);

/* Reads the first `eyes` eyes of an item. The caller frees `images`, even after a failure. */
st_status st_dataset_read_item(const st_dataset *data, int64_t index, int eyes, st_tensor **images);

/* Fails, naming the item, unless its eyes have the same features, rows and columns. */
st_status st_dataset_check_shapes(const st_dataset *data, int64_t index, const int64_t *left,
                                  const int64_t *right);

static inline st_status st_dataset_check_eyes(const st_dataset *data, int64_t index,
                                              const st_tensor *left, const st_tensor *right) {
    return st_dataset_check_shapes(data, index, left->shape, right->shape);
}
