/* Matching of sparse templates. No two share their afferents, so lanes hold neighbouring places of
 * one template, and each afferent serves a tile of several such strips. With few afferents it costs
 * little to follow the definition, in which nothing cancels. */
#include "core/parallel.h"
#include "cpu/bands.h"
#include "cpu/simd.h"
#include "kernels/templates.h"

constexpr int TILE_STRIPS = 6;
constexpr int TASK_TEMPLATES = 16;

typedef struct {
    const st_map *input, *output;
    const st_dictionary *dictionary;
    const st_region *regions;
} sparse_job;

/* One template on one level. */
typedef struct {
    const st_afferent *afferents, *end;
    int64_t pitch, plane_cells;
    float sharpness;
} placed_template;

/* Up to LANES places of a row. */
typedef struct {
    int64_t corner; /* of the first one's patch, in the input */
    float *target;
    int places;
} strip;

static inline int64_t offset_of(const placed_template *placed, const st_afferent *unit) {
    return unit->feature * placed->plane_cells + unit->row * placed->pitch + unit->column;
}

static void sum_shapes(const placed_template *placed, const float *activity,
                       const strip strips[TILE_STRIPS], vec shapes[TILE_STRIPS]) {
    vec sums[TILE_STRIPS] = {};
    for (const st_afferent *unit = placed->afferents; unit < placed->end; unit++) {
        const float *source = activity + offset_of(placed, unit);
#pragma GCC unroll 8
        for (int i = 0; i < TILE_STRIPS; i++) {
            const vec difference = unit->activity - vec_load(source + strips[i].corner);
            sums[i] += difference * difference;
        }
    }
    for (int i = 0; i < TILE_STRIPS; i++)
        shapes[i] = sums[i];
}

typedef struct {
    vec total, first, second; /* the sums of w, w x and w x^2 */
} moments;

/* Of x = delta - centre. */
static moments sum_moments(const sparse_job *job, const placed_template *placed, int64_t corner,
                           vec centre) {
    moments sums = {};
    for (const st_afferent *unit = placed->afferents; unit < placed->end; unit++) {
        const int64_t at = corner + offset_of(placed, unit);
        const vec weight = job->dictionary->weighted
                               ? vec_load(job->input->activity + at) * unit->activity
                               : vec_splat(1);
        const vec x = vec_load(job->input->disparity + at) - unit->disparity - centre;
        sums.total += weight;
        sums.first += weight * x;
        sums.second += weight * x * x;
    }
    return sums;
}

static vec depth_factor(const sparse_job *job, const placed_template *placed, int64_t corner) {
    const st_dictionary *dictionary = job->dictionary;
    const vec zero = {};
    const moments plain = sum_moments(job, placed, corner, zero);
    const vec mean = plain.first / vec_max(plain.total, vec_splat(ST_LEAST_WEIGHT));
    const vec spread = sum_moments(job, placed, corner, mean).second;
    const vec depth = dictionary->relative * spread + dictionary->absolute * plain.second;
    const vec factor = vec_exp(-vec_max(depth * placed->sharpness, zero));
    return dictionary->mismatch + (1 - dictionary->mismatch) * factor;
}

static void match_tile(const sparse_job *job, const placed_template *placed,
                       strip strips[TILE_STRIPS], int count) {
    for (int i = count; i < TILE_STRIPS; i++)
        strips[i] = strips[0];
    vec shapes[TILE_STRIPS];
    sum_shapes(placed, job->input->activity, strips, shapes);
    for (int i = 0; i < count; i++) {
        vec response = vec_exp(-shapes[i] * placed->sharpness);
        if (job->input->disparity)
            response *= depth_factor(job, placed, strips[i].corner);
        vec_store_upto(strips[i].target, response, strips[i].places);
    }
}

static void match_plane(const sparse_job *job, int view, int level, int feature) {
    const st_dictionary *dictionary = job->dictionary;
    const st_level *output = &job->output->shape.level[level];
    const st_level *input = &job->input->shape.level[output->source];
    const int index = job->output->first_feature + feature;
    const placed_template placed = {
        .afferents = dictionary->afferents + dictionary->first_afferent[index],
        .end = dictionary->afferents + dictionary->first_afferent[index + 1],
        .pitch = input->columns,
        .plane_cells = st_level_cells(input),
        .sharpness = dictionary->sharpness[index],
    };
    const int64_t origin = st_map_plane(job->input, view, output->source, 0);
    float *plane = job->output->activity + st_map_plane(job->output, view, level, feature);
    const st_region region = st_region_of(job->regions, job->output, feature, level);
    const int right = region.columns.first + region.columns.count;

    strip strips[TILE_STRIPS];
    int count = 0;
    for (int64_t y = region.rows.first; y < region.rows.first + region.rows.count; y++) {
        for (int x = region.columns.first; x < right; x += LANES) {
            strips[count++] =
                (strip){origin + y * placed.pitch + x, plane + y * output->columns + x, right - x};
            if (count == TILE_STRIPS) {
                match_tile(job, &placed, strips, count);
                count = 0;
            }
        }
    }
    if (count > 0)
        match_tile(job, &placed, strips, count);
}

static int template_groups(const st_map *output) {
    return (int)st_parts(output->shape.features, TASK_TEMPLATES);
}

static st_status match_group(const void *context, int64_t index, void *) {
    const sparse_job *job = context;
    const band at = band_at(job->output, template_groups(job->output), ALL_ROWS, index);
    const int first = at.feature * TASK_TEMPLATES;
    const int64_t end = st_min(first + TASK_TEMPLATES, job->output->shape.features);
    for (int feature = first; feature < end; feature++)
        match_plane(job, at.view, at.level, feature);
    return ST_OK;
}

st_status kernel_sparse_templates(const st_map *input, const st_dictionary *dictionary,
                                  const st_region *regions, const st_map *output) {
    return st_parallel_for(band_count(output, template_groups(output), ALL_ROWS), 0, match_group,
                           &(sparse_job){input, output, dictionary, regions});
}
