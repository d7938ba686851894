/* Image files, decoded at every read. */
#include <stdio.h>
#include <string.h>

#include "data/dataset.h"

typedef struct {
    st_dataset base;
    st_image_options options;
    const char **paths; /* by item and eye */
} file_list;

static st_status read_file(const st_dataset *data, int64_t index, int eye, st_tensor **image) {
    const file_list *list = (const file_list *)data;
    return st_image_read(list->paths[index * data->eyes + eye], &list->options, image);
}

static void describe_file(const st_dataset *data, int64_t index, char *text, size_t capacity) {
    snprintf(text, capacity, "'%s'", ((const file_list *)data)->paths[index * data->eyes]);
}

static const st_source source = {.read = read_file, .describe = describe_file};

st_status st_dataset_files(const char *const *paths, int64_t size, int eyes,
                           const st_image_options *options, st_dataset **data) {
    ST_DATASET(made);
    ST_TRY(st_dataset_new(&source, size, eyes, sizeof(file_list), &made));
    file_list *list = (file_list *)made;
    list->options = *options;

    const int64_t count = size * eyes;
    size_t bytes = 0;
    for (int64_t i = 0; i < count; i++)
        bytes += strlen(paths[i]) + 1;
    list->paths = (const char **)st_arena_take(&made->memory, count, sizeof *list->paths);
    char *text = st_arena_take(&made->memory, 1, bytes);
    ST_TRY(made->memory.status);
    for (int64_t i = 0; i < count; i++) {
        list->paths[i] = text;
        text = stpcpy(text, paths[i]) + 1;
    }
    *data = st_dataset_retain(made);
    return ST_OK;
}
