/* A bank of filters applied product by product, for small filters and small maps. Lanes hold
 * neighbouring cells of a row, and each load serves a group of filters. */
#include "kernels/population.h"

#include "core/parallel.h"
#include "cpu/simd.h"

constexpr int GROUP = 8;

typedef struct {
    const st_map *input, *output;
    const st_filter_bank *bank;
    int level;
} level_job;

/* The signed responses of `filters` to the patches whose corners start at `corners`. Each patch has
 * its corner's value taken out. */
static void respond(const st_filter_bank *bank, const int64_t filters[GROUP], const float *corners,
                    const st_level *source, vec responses[GROUP]) {
    const int size = bank->size;
    vec sums[GROUP] = {};
    for (int feature = 0; feature < bank->features; feature++) {
        const float *patch = corners + (int64_t)feature * st_level_cells(source);
        const vec corner = vec_load(patch);
        const float *weights[GROUP];
        for (int i = 0; i < GROUP; i++) {
            const int64_t plane = filters[i] * bank->features + feature;
            weights[i] = bank->weights + plane * size * size;
            sums[i] += corner * bank->sums[plane];
        }
        for (int64_t y = 0; y < size; y++) {
            for (int64_t x = 0; x < size; x++) {
                const vec values = vec_load(patch + y * source->columns + x) - corner;
#pragma GCC unroll 8
                for (int i = 0; i < GROUP; i++)
                    sums[i] += values * weights[i][y * size + x];
            }
        }
    }
    memcpy(responses, sums, sizeof sums);
}

static st_status correlate_row(const void *job, int64_t index, void *) {
    const level_job *work = job;
    const st_map *input = work->input, *output = work->output;
    const st_level *level = &output->shape.level[work->level];
    const st_level *source = &input->shape.level[level->source];
    const int64_t groups = st_parts(output->shape.features, GROUP);
    const int64_t y = index % level->rows;
    const int first = (int)(index / level->rows % groups) * GROUP;
    const int view = (int)(index / level->rows / groups);
    const int64_t count = st_min(GROUP, output->shape.features - first);

    int64_t filters[GROUP]; /* a short group repeats its last filter */
    for (int i = 0; i < GROUP; i++)
        filters[i] = output->first_feature + first + st_min(i, count - 1);
    const float *corners =
        input->activity + st_map_plane(input, view, level->source, 0) + y * source->columns;
    float *target =
        output->activity + st_map_plane(output, view, work->level, first) + y * level->columns;
    for (int x = 0; x < level->columns; x += LANES) {
        vec responses[GROUP];
        respond(work->bank, filters, corners + x, source, responses);
        for (int64_t i = 0; i < count; i++) {
            const vec response = work->bank->rectify ? vec_abs(responses[i]) : responses[i];
            vec_store_upto(target + i * st_level_cells(level) + x, response, level->columns - x);
        }
    }
    return ST_OK;
}

st_status kernel_correlate(const st_map *input, const st_filter_bank *bank, const st_map *output) {
    const int64_t groups = st_map_views(output) * st_parts(output->shape.features, GROUP);
    for (int level = 0; level < output->shape.levels; level++) {
        const level_job job = {input, output, bank, level};
        ST_TRY(st_parallel_for(groups * output->shape.level[level].rows, 0, correlate_row, &job));
    }
    return ST_OK;
}
