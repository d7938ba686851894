/* Image files, decoded at every read. */
#include <inttypes.h>
#include <stdio.h>
#include <string.h>

#include "data/dataset.h"
#include "data/digest.h"
#include "io/image_read.h"

typedef struct {
    st_dataset base;
    st_image_options options;
    int paths_per_item;
    const char **paths;
    st_halves halves; /* of pairs that have one path */
} file_list;

static const char *path_of(const st_dataset *data, int64_t index, int eye) {
    const file_list *list = (const file_list *)data;
    return list->paths[index * list->paths_per_item + eye];
}

static void describe_file(const st_dataset *data, int64_t index, char *text, size_t capacity) {
    snprintf(text, capacity, "'%s'", path_of(data, index, 0));
}

static st_status read_file(const st_dataset *data, int64_t index, int eye, st_tensor **image) {
    return st_image_read(path_of(data, index, eye), &((const file_list *)data)->options, image);
}

static st_status digest_file(const st_dataset *data, int64_t index, int eye, st_digest *digest) {
    const file_list *list = (const file_list *)data;
    const double settings[] = {list->options.color, list->options.background, list->options.page};
    return st_file_digest(path_of(data, index, eye), settings, sizeof settings / sizeof *settings,
                          digest);
}

static st_status measure_file(const st_dataset *data, int64_t index, int eye, int64_t shape[3]) {
    return st_image_measure(path_of(data, index, eye), &((const file_list *)data)->options, shape);
}

static st_status check_files(const st_dataset *data, int64_t index) {
    int64_t shapes[2][3];
    for (int eye = 0; eye < data->eyes; eye++)
        ST_TRY(measure_file(data, index, eye, shapes[eye]));
    return data->eyes == 1 ? ST_OK : st_dataset_check_shapes(data, index, shapes[0], shapes[1]);
}

/* A column that is left out by a guess would shift every disparity. */
static st_status find_half_width(const st_dataset *data, int64_t index, int64_t columns,
                                 int64_t *width) {
    const int gap = ((const file_list *)data)->halves.gap;
    const int64_t shared = columns - (gap == ST_GAP_IF_ODD ? columns % 2 : gap);
    *width = shared / 2;
    if (shared >= 2 && shared % 2 == 0)
        return ST_OK;
    return ST_FAIL(
        ST_INVALID,
        "the %" PRId64 " columns of '%s' are not two equal halves with a gap of %" PRId64
        "; set gap to the columns between the eyes, or to 'auto' to leave out the middle "
        "one of an odd width",
        columns, path_of(data, index, 0), columns - shared);
}

static st_status cut_half(const st_dataset *data, int64_t index, const st_tensor *whole, int eye,
                          st_tensor **image) {
    int64_t width;
    ST_TRY(find_half_width(data, index, whole->shape[2], &width));
    const bool is_on_right = (eye == 1) != ((const file_list *)data)->halves.is_crossed;
    ST_TENSOR(half);
    ST_TRY(st_tensor_narrow(whole, 2, is_on_right ? whole->shape[2] - width : 0, width, &half));
    return st_tensor_clone(half, image);
}

static st_status read_half(const st_dataset *data, int64_t index, int eye, st_tensor **image) {
    ST_TENSOR(whole);
    ST_TRY(read_file(data, index, 0, &whole));
    return cut_half(data, index, whole, eye, image);
}

static st_status read_halves(const st_dataset *data, int64_t index, st_tensor *images[2]) {
    ST_TENSOR(whole);
    ST_TRY(read_file(data, index, 0, &whole));
    ST_TRY(cut_half(data, index, whole, 0, &images[0]));
    return cut_half(data, index, whole, 1, &images[1]);
}

static st_status digest_half(const st_dataset *data, int64_t index, int eye, st_digest *digest) {
    const st_halves *halves = &((const file_list *)data)->halves;
    const int32_t cut[] = {eye, halves->gap, halves->is_crossed};
    st_digest parts[2] = {st_bytes_digest(cut, sizeof cut)};
    ST_TRY(digest_file(data, index, 0, &parts[1]));
    *digest = st_bytes_digest(parts, sizeof parts);
    return ST_OK;
}

static st_status check_halves(const st_dataset *data, int64_t index) {
    int64_t shape[3], width;
    ST_TRY(measure_file(data, index, 0, shape));
    return find_half_width(data, index, shape[2], &width);
}

static st_status keep_paths(file_list *list, const char *const *paths, int paths_per_item,
                            const st_image_options *options) {
    list->options = *options;
    list->paths_per_item = paths_per_item;
    const int64_t count = list->base.size * paths_per_item;
    size_t bytes = 0;
    for (int64_t i = 0; i < count; i++)
        bytes += strlen(paths[i]) + 1;
    list->paths = (const char **)st_arena_take(&list->base.memory, count, sizeof *list->paths);
    char *text = st_arena_take(&list->base.memory, 1, bytes);
    ST_TRY(list->base.memory.status);
    for (int64_t i = 0; i < count; i++) {
        list->paths[i] = text;
        text = stpcpy(text, paths[i]) + 1;
    }
    return ST_OK;
}

st_status st_dataset_files(const char *const *paths, int64_t size, int eyes,
                           const st_image_options *options, st_dataset **data) {
    static const st_source source = {
        .read = read_file, .describe = describe_file, .check = check_files, .digest = digest_file};
    ST_DATASET(made);
    ST_TRY(st_dataset_new(&source, size, eyes, sizeof(file_list), &made));
    ST_TRY(keep_paths((file_list *)made, paths, eyes, options));
    *data = st_dataset_retain(made);
    return ST_OK;
}

st_status st_dataset_side_by_side(const char *const *paths, int64_t size, const st_halves *halves,
                                  const st_image_options *options, st_dataset **data) {
    static const st_source source = {.read = read_half,
                                     .describe = describe_file,
                                     .read_pair = read_halves,
                                     .check = check_halves,
                                     .digest = digest_half};
    if (halves->gap < 0 && halves->gap != ST_GAP_IF_ODD)
        return ST_FAIL(ST_INVALID, "the gap between the eyes cannot be %d columns", halves->gap);
    ST_DATASET(made);
    ST_TRY(st_dataset_new(&source, size, 2, sizeof(file_list), &made));
    ST_TRY(keep_paths((file_list *)made, paths, 1, options));
    ((file_list *)made)->halves = *halves;
    *data = st_dataset_retain(made);
    return ST_OK;
}
