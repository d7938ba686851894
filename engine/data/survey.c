/* Where a dataset's disparities lie, from the sure matches in a sample of its pairs. */
#include <stdlib.h>
#include <string.h>

#include "core/parallel.h"
#include "core/random.h"
#include "data/dataset.h"
#include "data/probes.h"

constexpr int SURVEY_STREAM = 0x5c4e7;

typedef struct {
    const st_dataset *data;
    const st_survey *survey;
    int64_t pairs;
    st_matches *found;
} survey_job;

static st_status read_on_host(const st_dataset *data, int64_t index, int eye, st_tensor **image) {
    ST_TENSOR(held);
    ST_TRY(st_dataset_read(data, index, eye, &held));
    return st_tensor_contiguous(held, ST_CPU, image);
}

static double base_scale(const st_survey *survey, int64_t rows, int64_t columns) {
    if (survey->base_side > 0)
        return survey->base_side / (double)st_min(rows, columns);
    return survey->base_columns > 0 ? survey->base_columns / (double)columns : 1;
}

static st_status survey_pair(const void *job, int64_t sample, void *) {
    const survey_job *work = job;
    /* At random within its stretch, as even steps could meet one class alone. */
    const int64_t first = sample * work->data->size / work->pairs;
    const int64_t end = (sample + 1) * work->data->size / work->pairs;
    st_random random = st_random_start(0, SURVEY_STREAM, sample, 0);
    const int64_t index = first + st_random_below(&random, end - first);

    ST_TENSOR(left);
    ST_TENSOR(right);
    ST_TRY(read_on_host(work->data, index, 0, &left));
    ST_TRY(read_on_host(work->data, index, 1, &right));
    ST_TRY(st_dataset_check_eyes(work->data, index, left, right));
    st_matches *found = &work->found[sample];
    ST_TRY(st_probe_pair(left, right, found));
    const float scale = (float)base_scale(work->survey, left->shape[1], left->shape[2]);
    found->error *= scale;
    for (int i = 0; i < found->count; i++)
        found->disparities[i] *= scale;
    return ST_OK;
}

static int compare_floats(const void *a, const void *b) {
    const float first = *(const float *)a;
    const float second = *(const float *)b;
    return (first > second) - (first < second);
}

st_status st_dataset_survey(const st_dataset *data, const st_survey *survey, double *error,
                            st_tensor **disparities) {
    if (data->eyes != 2)
        return ST_FAIL(ST_INVALID, "disparity takes pairs, but the dataset has single images");
    if (survey->pairs < 1)
        return ST_FAIL(ST_INVALID, "a survey needs at least one pair");
    ST_ARENA(memory, &st_host_heap);
    const int64_t pairs = st_min(survey->pairs, data->size);
    st_matches *found = st_arena_take(&memory, pairs, sizeof *found);
    ST_TRY(memory.status);
    ST_TRY(st_parallel_for(pairs, 0, survey_pair, &(survey_job){data, survey, pairs, found}));

    int64_t count = 0;
    for (int64_t pair = 0; pair < pairs; pair++)
        count += found[pair].count;
    ST_TRY(st_tensor_new(ST_CPU, 1, &count, disparities));
    float *next = (*disparities)->data;
    *error = 0;
    for (int64_t pair = 0; pair < pairs; pair++) {
        next = mempcpy(next, found[pair].disparities, found[pair].count * sizeof *next);
        *error = fmax(*error, found[pair].error);
    }
    qsort((*disparities)->data, count, sizeof *next, compare_floats);
    return ST_OK;
}
