/* Matching of sparse templates. No two share their afferents, so lanes hold neighbouring places of
 * one template, and each afferent serves a tile of several such strips. With few afferents it costs
 * little to follow the definition, in which nothing cancels.
 *
 * The levels are first stacked at one pitch, so that an afferent has the same offset in all of
 * them, and the few strips that a limited C2 reads of each can share a tile. */
#include "core/parallel.h"
#include "cpu/bands.h"
#include "cpu/simd.h"
#include "kernels/templates.h"

constexpr int TILE_STRIPS = 8;
constexpr int AFFERENTS_A_CHECK = 12; /* of whether a tile has lost already */

/* The input, by view, level, row, feature and column. */
typedef struct {
    float *activity, *disparity;
    int64_t pitch, row_units, view_units;
    int64_t level_start[ST_MAX_LEVELS];
} stacked_map;

typedef struct {
    const st_map *input, *output;
    const st_dictionary *dictionary;
    const st_region *regions;
    bool only_peaks;
    stacked_map stack;
} sparse_job;

static void stack_row(const float *source, int columns, int64_t pitch, float *target) {
    memcpy(target, source, columns * sizeof *target);
    memset(target + columns, 0, (pitch - columns) * sizeof *target);
}

static st_status stack_band(const void *context, int64_t index, void *) {
    const sparse_job *job = context;
    const st_map *input = job->input;
    const stacked_map *stack = &job->stack;
    const band at = band_at(input, 1, LANES, index);
    const int columns = input->shape.level[at.level].columns;
    const st_patch corner = {.view = at.view, .level = at.level};
    const int64_t start = at.view * stack->view_units + stack->level_start[at.level];
    for (int feature = 0; feature < input->shape.features; feature++) {
        for (int row = at.first_row; row < at.first_row + at.rows; row++) {
            const int64_t from = st_patch_row(input, &corner, feature, row);
            const int64_t to = start + row * stack->row_units + feature * stack->pitch;
            stack_row(input->activity + from, columns, stack->pitch, stack->activity + to);
            if (input->disparity)
                stack_row(input->disparity + from, columns, stack->pitch, stack->disparity + to);
        }
    }
    return ST_OK;
}

static st_status stack_levels(sparse_job *job, st_arena *memory) {
    const st_map *input = job->input;
    stacked_map *stack = &job->stack;
    stack->pitch = widest_level(input);
    stack->row_units = stack->pitch * input->shape.features;
    for (int level = 0; level < input->shape.levels; level++) {
        stack->level_start[level] = stack->view_units;
        stack->view_units += input->shape.level[level].rows * stack->row_units;
    }
    const int64_t units = st_map_views(input) * stack->view_units;
    stack->activity = st_arena_take(memory, units + LANES, sizeof(float));
    stack->disparity = input->disparity ? st_arena_take(memory, units, sizeof(float)) : nullptr;
    ST_TRY(memory->status);
    vec_store(stack->activity + units,
              vec_splat(0)); /* a NaN in a spare lane would hide a minimum */
    return st_parallel_for(band_count(input, 1, LANES), 0, stack_band, job);
}

/* From a patch's corner. */
static inline int64_t offset_of(const stacked_map *stack, const st_afferent *unit) {
    return unit->row * stack->row_units + unit->feature * stack->pitch + unit->column;
}

/* Up to LANES places of a row. */
typedef struct {
    int64_t corner; /* of the first one's patch, in the stack */
    float *target;
    int places;
} strip;

/* One template on its way through a view. */
typedef struct {
    const sparse_job *job;
    const st_afferent *afferents;
    int64_t count;
    float sharpness;
    float best;       /* response so far */
    float most_shape; /* with which a place is still of interest */
    strip strips[TILE_STRIPS];
    int strip_count;
} template_pass;

/* Tells whether any place is still of interest. If none is, it stops early. */
ALWAYS_INLINE bool sum_shapes(const template_pass *pass, int strips, vec shapes[TILE_STRIPS]) {
    const float *corners[TILE_STRIPS];
    for (int i = 0; i < strips; i++)
        corners[i] = pass->job->stack.activity + pass->strips[i < pass->strip_count ? i : 0].corner;
    vec sums[TILE_STRIPS] = {};
    for (int64_t first = 0; first < pass->count; first += AFFERENTS_A_CHECK) {
        for (int64_t k = first; k < st_min(first + AFFERENTS_A_CHECK, pass->count); k++) {
            const st_afferent *unit = &pass->afferents[k];
            const int64_t offset = offset_of(&pass->job->stack, unit);
#pragma GCC unroll 8
            for (int i = 0; i < strips; i++) {
                const vec difference = unit->activity - vec_load(corners[i] + offset);
                sums[i] += difference * difference;
            }
        }
        vec least = sums[0];
        for (int i = 1; i < strips; i++)
            least = vec_min(least, sums[i]);
        if (mask_bits(vec_less(vec_splat(pass->most_shape), least)) == lanes_within(LANES))
            return false;
    }
    for (int i = 0; i < strips; i++)
        shapes[i] = sums[i];
    return true;
}

/* The sums of w, w x and w x^2, with x = delta - centre. */
typedef struct {
    vec total, first, second;
} moments;

static moments sum_moments(const template_pass *pass, int64_t corner, vec centre) {
    const stacked_map *stack = &pass->job->stack;
    moments sums = {};
    for (int64_t k = 0; k < pass->count; k++) {
        const st_afferent *unit = &pass->afferents[k];
        const int64_t at = corner + offset_of(stack, unit);
        const vec weight = pass->job->dictionary->weighted
                               ? vec_load(stack->activity + at) * unit->activity
                               : vec_splat(1);
        const vec x = vec_load(stack->disparity + at) - unit->disparity - centre;
        sums.total += weight;
        sums.first += weight * x;
        sums.second += weight * x * x;
    }
    return sums;
}

static vec depth_factor(const template_pass *pass, int64_t corner) {
    const st_dictionary *dictionary = pass->job->dictionary;
    const vec zero = {};
    const moments plain = sum_moments(pass, corner, zero);
    const vec mean = plain.first / vec_max(plain.total, vec_splat(ST_LEAST_WEIGHT));
    const vec spread = sum_moments(pass, corner, mean).second;
    const vec depth = dictionary->relative * spread + dictionary->absolute * plain.second;
    const vec factor = vec_exp(-vec_max(depth * pass->sharpness, zero));
    return dictionary->mismatch + (1 - dictionary->mismatch) * factor;
}

static void raise_bar(template_pass *pass, const vec responses[TILE_STRIPS]) {
    vec largest = {};
    for (int i = 0; i < pass->strip_count; i++) {
        const mask inside = vec_less(vec_lane_numbers(), vec_splat((float)pass->strips[i].places));
        largest = vec_max(largest, vec_select(inside, responses[i], largest));
    }
    if (vec_largest(largest) > pass->best) {
        pass->best = vec_largest(largest);
        pass->most_shape = st_most_shape(pass->best, pass->sharpness);
    }
}

static void match_tile(template_pass *pass) {
    vec shapes[TILE_STRIPS], responses[TILE_STRIPS];
    const bool is_of_interest = pass->strip_count <= TILE_STRIPS / 2
                                    ? sum_shapes(pass, TILE_STRIPS / 2, shapes)
                                    : sum_shapes(pass, TILE_STRIPS, shapes);
    for (int i = 0; i < pass->strip_count; i++) {
        const strip *own = &pass->strips[i];
        responses[i] = is_of_interest ? vec_exp(-shapes[i] * pass->sharpness) : vec_splat(0);
        if (is_of_interest && pass->job->stack.disparity)
            responses[i] *= depth_factor(pass, own->corner);
        vec_store_upto(own->target, responses[i], own->places);
    }
    if (is_of_interest && pass->job->only_peaks)
        raise_bar(pass, responses);
    pass->strip_count = 0;
}

static void match_level(template_pass *pass, int view, int level, int feature) {
    const sparse_job *job = pass->job;
    const stacked_map *stack = &job->stack;
    const st_level *output = &job->output->shape.level[level];
    const int64_t origin = view * stack->view_units + stack->level_start[output->source];
    float *plane = job->output->activity + st_map_plane(job->output, view, level, feature);
    const st_region region = st_region_of(job->regions, job->output, feature, level);
    const int right = region.columns.first + region.columns.count;
    for (int64_t y = region.rows.first; y < region.rows.first + region.rows.count; y++) {
        for (int x = region.columns.first; x < right; x += LANES) {
            pass->strips[pass->strip_count++] = (strip){origin + y * stack->row_units + x,
                                                        plane + y * output->columns + x, right - x};
            if (pass->strip_count == TILE_STRIPS)
                match_tile(pass);
        }
    }
}

/* The coarse levels come first: they are small, and their best spares the large ones. */
static st_status match_template(const void *context, int64_t task, void *) {
    const sparse_job *job = context;
    const st_dictionary *dictionary = job->dictionary;
    const int view = (int)(task / job->output->shape.features);
    const int feature = (int)(task % job->output->shape.features);
    const int index = job->output->first_feature + feature;
    template_pass pass = {
        .job = job,
        .afferents = dictionary->afferents + dictionary->first_afferent[index],
        .count = dictionary->first_afferent[index + 1] - dictionary->first_afferent[index],
        .sharpness = dictionary->sharpness[index],
        .most_shape = INFINITY,
    };
    for (int level = job->output->shape.levels - 1; level >= 0; level--)
        match_level(&pass, view, level, feature);
    if (pass.strip_count > 0)
        match_tile(&pass);
    return ST_OK;
}

st_status kernel_sparse_templates(const st_map *input, const st_dictionary *dictionary,
                                  st_needs needs, const st_map *output) {
    ST_ARENA(memory, &st_host_heap);
    sparse_job job = {
        .input = input,
        .output = output,
        .dictionary = dictionary,
        .regions = needs.regions,
        .only_peaks = needs.only_peaks && !needs.matching,
    };
    ST_TRY(stack_levels(&job, &memory));
    return st_parallel_for((int64_t)st_map_views(output) * output->shape.features, 0,
                           match_template, &job);
}
