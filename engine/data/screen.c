/* Finds the items that cannot be read, ahead of any work on them. */
#include "core/parallel.h"
#include "core/progress.h"
#include "data/dataset.h"

static st_status check_by_reading(const st_dataset *data, int64_t index) {
    st_tensor *images[2] = {};
    st_status status = st_dataset_read_item(data, index, data->eyes, images);
    if (status == ST_OK && data->eyes == 2)
        status = st_dataset_check_eyes(data, index, images[0], images[1]);
    st_tensor_free(images[0]);
    st_tensor_free(images[1]);
    return status;
}

st_status st_dataset_check(const st_dataset *data, int64_t index, bool *is_sound) {
    ST_TRY(st_dataset_check_index(data, index));
    const st_status status =
        (data->source->check ? data->source->check : check_by_reading)(data, index);
    if (status != ST_OK && status != ST_FILE_ERROR && status != ST_INVALID)
        return status;
    *is_sound = status == ST_OK;
    return ST_OK;
}

typedef struct {
    const st_dataset *data;
    int64_t first;
    bool *is_sound;
    int progress;
} screening;

static st_status screen_item(const void *job, int64_t index, void *) {
    const screening *work = job;
    ST_TRY(st_dataset_check(work->data, work->first + index, &work->is_sound[index]));
    st_progress_advance(work->progress, 1);
    return ST_OK;
}

st_status st_dataset_screen(const st_dataset *data, int64_t first, int64_t count, bool *is_sound) {
    return st_parallel_for(count, 0, screen_item,
                           &(screening){data, first, is_sound, st_progress_innermost()});
}
