#include "data/dataset.h"

#include <inttypes.h>
#include <stdatomic.h>
#include <stdio.h>
#include <string.h>

st_status st_dataset_new(const st_source *source, int64_t size, int eyes, size_t bytes,
                         st_dataset **data) {
    if (size < 1)
        return ST_FAIL(ST_INVALID, "a dataset needs at least one image");
    if (eyes != 1 && eyes != 2)
        return ST_FAIL(ST_INVALID, "a dataset has 1 or 2 eyes, not %d", eyes);
    st_arena memory = {&st_host_heap, nullptr, ST_OK};
    st_dataset *made = st_arena_take(&memory, 1, bytes);
    ST_TRY(memory.status);
    memset(made, 0, bytes);
    made->source = source;
    made->size = size;
    made->eyes = eyes;
    made->memory = memory;
    atomic_init(&made->references, 1);
    *data = made;
    return ST_OK;
}

st_dataset *st_dataset_retain(st_dataset *data) {
    atomic_fetch_add(&data->references, 1);
    return data;
}

void st_dataset_free(st_dataset *data) {
    if (!data || atomic_fetch_sub(&data->references, 1) > 1)
        return;
    if (data->source->destroy)
        data->source->destroy(data);
    st_arena memory = data->memory; /* a copy, as the arena frees the struct that holds it */
    st_arena_free(&memory);
}

int64_t st_dataset_size(const st_dataset *data) {
    return data->size;
}

int st_dataset_eyes(const st_dataset *data) {
    return data->eyes;
}

void st_describe_by_number(const st_dataset *data, int64_t index, char *text, size_t capacity) {
    snprintf(text, capacity, "%s %" PRId64, data->eyes == 2 ? "pair" : "image", index + 1);
}

void st_dataset_describe(const st_dataset *data, int64_t index, char *text, size_t capacity) {
    if (index >= 0 && index < data->size)
        data->source->describe(data, index, text, capacity);
    else
        st_describe_by_number(data, index, text, capacity);
}

st_status st_dataset_check_index(const st_dataset *data, int64_t index) {
    if (index < 0 || index >= data->size)
        return ST_FAIL(ST_INVALID, "a dataset of %" PRId64 " has no item %" PRId64, data->size,
                       index + 1);
    return ST_OK;
}

st_status st_dataset_read(const st_dataset *data, int64_t index, int eye, st_tensor **image) {
    ST_TRY(st_dataset_check_index(data, index));
    if (eye < 0 || eye >= data->eyes)
        return ST_FAIL(ST_INVALID, "the dataset has no eye %d", eye + 1);
    return data->source->read(data, index, eye, image);
}

st_status st_dataset_read_item(const st_dataset *data, int64_t index, int eyes,
                               st_tensor **images) {
    ST_TRY(st_dataset_check_index(data, index));
    if (eyes == 2 && data->source->read_pair)
        return data->source->read_pair(data, index, images);
    for (int eye = 0; eye < eyes; eye++)
        ST_TRY(st_dataset_read(data, index, eye, &images[eye]));
    return ST_OK;
}

st_status st_dataset_check_shapes(const st_dataset *data, int64_t index, const int64_t *left,
                                  const int64_t *right) {
    if (memcmp(left, right, 3 * sizeof *left) == 0)
        return ST_OK;
    char name[ST_MESSAGE_CAPACITY / 2];
    st_dataset_describe(data, index, name, sizeof name);
    return ST_FAIL(ST_INVALID,
                   "the eyes of %s differ in size: %" PRId64 " x %" PRId64 " and %" PRId64
                   " x %" PRId64,
                   name, left[1], left[2], right[1], right[2]);
}
