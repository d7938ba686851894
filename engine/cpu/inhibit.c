/* Lateral inhibition. A band's cells follow each other in every plane, so lanes hold places. */
#include "core/parallel.h"
#include "cpu/bands.h"
#include "cpu/simd.h"
#include "kernels/hmax.h"

constexpr int BAND_ROWS = 16;

typedef struct {
    const st_map *input, *output;
    float level;
} inhibit_job;

/* Rounding must not lift it above the strongest feature. */
static vec find_cutoff(const float *activity, int64_t plane_cells, int features, float level) {
    vec least = vec_load(activity), most = least;
    for (int feature = 1; feature < features; feature++) {
        const vec values = vec_load(activity + feature * plane_cells);
        least = vec_min(least, values);
        most = vec_max(most, values);
    }
    return vec_min(least + level * (most - least), most);
}

static st_status inhibit_band(const void *context, int64_t index, void *) {
    const inhibit_job *job = context;
    const st_map *input = job->input, *output = job->output;
    const band at = band_at(input, 1, BAND_ROWS, index);
    const st_level *level = &input->shape.level[at.level];
    const int64_t plane_cells = st_level_cells(level);
    const int64_t start =
        st_map_plane(input, at.view, at.level, 0) + (int64_t)at.first_row * level->columns;
    const int64_t end = start + (int64_t)at.rows * level->columns;
    const vec zero = {};
    for (int64_t place = start; place < end; place += LANES) {
        const vec cutoff =
            find_cutoff(input->activity + place, plane_cells, input->shape.features, job->level);
        for (int feature = 0; feature < input->shape.features; feature++) {
            const int64_t unit = place + feature * plane_cells;
            const vec activity = vec_load(input->activity + unit);
            const mask is_weak = vec_less(activity, cutoff);
            vec_store_upto(output->activity + unit, vec_select(is_weak, zero, activity),
                           end - place);
            if (output->disparity)
                vec_store_upto(output->disparity + unit,
                               vec_select(is_weak, zero, vec_load(input->disparity + unit)),
                               end - place);
        }
    }
    return ST_OK;
}

st_status kernel_inhibit(const st_map *input, float level, const st_map *output) {
    return st_parallel_for(band_count(input, 1, BAND_ROWS), 0, inhibit_band,
                           &(inhibit_job){input, output, level});
}
