/* Template matching. A vector holds LANES templates, and a tile several places, so no lane is lost
 * at the end of a row. With w = f t and delta = d - e, a unit takes five multiply-adds:
 *
 *     f delta = f d - f e      t delta = t d - t e
 *     total += f t             first += (f delta) t        second += (f delta) (t delta)
 *
 * The differences are taken before they are squared, so large disparities do not cancel. */
#include "core/parallel.h"
#include "cpu/bands.h"
#include "cpu/patch_sums.h"
#include "cpu/s2_peaks.h"

/* Three sums each, and a few registers to spare. */
constexpr int TILE_PLACES = REGISTERS == 32 ? 8 : 2;
constexpr int BAND_ROWS = 16;
constexpr int TASK_TEMPLATES = 64;
/* A longer running sum would drift where all its terms round the same way, as in an even patch. */
constexpr int UNITS_A_SUM = 512;

typedef struct {
    const st_map *input, *output;
    const st_dictionary *dictionary;
} template_job;

/* A unit of the input. They are packed by row, column and feature, as the templates' are. */
typedef struct {
    float activity, disparity, product;
} packed_unit;

/* The input rows that a band of the output reads. */
typedef struct {
    packed_unit *units;
    float *energy; /* the sum of f^2 over the patch, by output place */
    int64_t pitch; /* units in a row */
    int64_t run;   /* units in a row of a patch */
} packed_band;

static void pack_units(const st_map *input, const st_patch *corner, int rows, packed_unit *units) {
    const int64_t features = input->shape.features;
    const int64_t cells = (int64_t)rows * input->shape.level[corner->level].columns;
    for (int feature = 0; feature < features; feature++) {
        const int64_t start = st_patch_row(input, corner, feature, 0);
        for (int64_t cell = 0; cell < cells; cell++) {
            const float f = input->activity[start + cell];
            const float d = input->disparity ? input->disparity[start + cell] : 0;
            units[cell * features + feature] = (packed_unit){f, d, f * d};
        }
    }
}

ALWAYS_INLINE void add_units(st_comparison comparison,
                             const packed_unit *const corners[TILE_PLACES], int64_t first,
                             int64_t count, const st_template_unit *unit, int lane,
                             patch_sums sums[TILE_PLACES]) {
    for (int64_t i = first; i < first + count; i++, unit++) {
        const vec t = vec_load(unit->activity + lane);
        const vec e = vec_load(unit->disparity + lane);
        const vec te = vec_load(unit->product + lane);
#pragma GCC unroll 8
        for (int place = 0; place < TILE_PLACES; place++) {
            const packed_unit *own = &corners[place][i];
            sums[place].total += own->activity * t;
            if (comparison == ST_WEIGHTED_DEPTH) {
                const vec f_delta = own->product - own->activity * e;
                sums[place].first += f_delta * t;
                sums[place].second += f_delta * (own->disparity * t - te);
            } else if (comparison == ST_PLAIN_DEPTH) {
                const vec delta = own->disparity - e;
                sums[place].first += delta;
                sums[place].second += delta * delta;
            }
        }
    }
}

ALWAYS_INLINE void correlate(st_comparison comparison, const packed_band *packed, int size,
                             const packed_unit *const corners[TILE_PLACES],
                             const st_template_unit *units, int lane, patch_sums *result) {
    memset(result, 0, TILE_PLACES * sizeof *result);
    for (int64_t done = 0, row = 0; row < size;) {
        patch_sums sums[TILE_PLACES] = {};
        for (const int64_t end = done + UNITS_A_SUM; done < end && row < size;) {
            const int64_t column = done - row * packed->run;
            const int64_t count = st_min(packed->run - column, end - done);
            add_units(comparison, corners, row * packed->pitch + column, count, units + done, lane,
                      sums);
            done += count;
            row += column + count == packed->run;
        }
        for (int place = 0; place < TILE_PLACES; place++) {
            result[place].total += sums[place].total;
            result[place].first += sums[place].first;
            result[place].second += sums[place].second;
        }
    }
}

/* LANES templates at up to LANES places that follow each other in a band. */
typedef struct {
    st_patch corner; /* of the band */
    int first_template, first_place, places;
    int width; /* places in a row */
} tile_task;

static vec settle_doubts(const template_job *job, const tile_task *task, int place, unsigned lanes,
                         vec response) {
    st_patch patch = task->corner;
    patch.row += place / task->width;
    patch.column = place % task->width;
    for (; lanes; lanes &= lanes - 1) {
        const int lane = __builtin_ctz(lanes);
        response[lane] =
            st_exact_response(job->input, &patch, job->dictionary, task->first_template + lane);
    }
    return response;
}

ALWAYS_INLINE void match_tile(st_comparison comparison, const template_job *job,
                              const packed_band *packed, const tile_task *task, vec tile[LANES]) {
    const st_dictionary *dictionary = job->dictionary;
    const int64_t features = job->input->shape.features;
    const int64_t units = packed->run * dictionary->size;
    const st_template_unit *block =
        dictionary->units + task->first_template / ST_TEMPLATE_BLOCK * units;
    const packed_unit *corners[LANES];
    int row = task->first_place / task->width;
    int column = task->first_place % task->width;
    for (int i = 0; i < LANES; i++) {
        corners[i] = packed->units + row * packed->pitch + column * features;
        if (i + 1 < task->places && ++column == task->width) {
            column = 0;
            row++;
        }
    }

    patch_sums sums[LANES];
    for (int i = 0; i < task->places; i += TILE_PLACES)
        correlate(comparison, packed, dictionary->size, corners + i, block,
                  task->first_template % ST_TEMPLATE_BLOCK, sums + i);
    const vec sharpness = vec_load(dictionary->sharpness + task->first_template);
    const vec energy = vec_load(dictionary->energy + task->first_template);
    for (int i = 0; i < task->places; i++) {
        const int place = task->first_place + i;
        const unsigned doubtful =
            respond(comparison, dictionary, sharpness, energy + packed->energy[place], (float)units,
                    sums[i], &tile[i]);
        if (doubtful)
            tile[i] = settle_doubts(job, task, place, doubtful, tile[i]);
    }
}

static void match_places(const template_job *job, const packed_band *packed, const tile_task *task,
                         vec tile[LANES]) {
    const st_comparison comparison = st_comparison_of(job->input, job->dictionary);
    if (comparison == ST_WEIGHTED_DEPTH)
        match_tile(ST_WEIGHTED_DEPTH, job, packed, task, tile);
    else if (comparison == ST_PLAIN_DEPTH)
        match_tile(ST_PLAIN_DEPTH, job, packed, task, tile);
    else
        match_tile(ST_SHAPE_ONLY, job, packed, task, tile);
}

static int template_groups(const st_map *output) {
    return (int)st_parts(output->shape.features, TASK_TEMPLATES);
}

static st_status match_band(const void *context, int64_t index, void *scratch) {
    const template_job *job = context;
    const st_map *input = job->input;
    const st_map *output = job->output;
    const int size = job->dictionary->size;
    const band at = band_at(output, template_groups(output), BAND_ROWS, index);
    const st_level *level = &output->shape.level[at.level];
    const int places = at.rows * level->columns;
    const int64_t width = input->shape.level[level->source].columns;

    tile_task task = {
        .corner = {.view = at.view, .level = level->source, .row = at.first_row},
        .width = level->columns,
    };
    packed_band packed = {
        .energy = scratch,
        .units = (packed_unit *)((float *)scratch + places),
        .pitch = width * input->shape.features,
        .run = (int64_t)size * input->shape.features,
    };
    sum_energy(input, &task.corner, at.rows, size, packed.energy, (float *)packed.units);
    pack_units(input, &task.corner, at.rows + size - 1, packed.units);

    const int end = (int)st_min((at.feature + 1) * (int64_t)TASK_TEMPLATES, output->shape.features);
    for (int feature = at.feature * TASK_TEMPLATES; feature < end; feature += LANES) {
        ST_TRY(st_check_interrupt());
        task.first_template = output->first_feature + feature;
        float *target = output->activity + st_map_plane(output, at.view, at.level, feature) +
                        (int64_t)at.first_row * level->columns;
        vec tile[LANES] = {};
        for (task.first_place = 0; task.first_place < places; task.first_place += LANES) {
            task.places = (int)st_min(LANES, places - task.first_place);
            match_places(job, &packed, &task, tile);
            vec_transpose(tile);
            for (int64_t lane = 0; lane < st_min(LANES, end - feature); lane++)
                vec_store_upto(target + lane * st_level_cells(level) + task.first_place, tile[lane],
                               task.places);
        }
    }
    return ST_OK;
}

st_status kernel_templates(const st_map *input, const st_dictionary *dictionary, st_needs needs,
                           const st_map *output) {
    if (needs.only_peaks && st_comparison_of(input, dictionary) != ST_PLAIN_DEPTH)
        return search_for_peaks(input, dictionary, needs.matching, output);
    const size_t width = widest_level(input) + LANES;
    const size_t units = (BAND_ROWS + dictionary->size) * width * input->shape.features;
    return st_parallel_for(band_count(output, template_groups(output), BAND_ROWS),
                           BAND_ROWS * width * sizeof(float) + units * sizeof(packed_unit),
                           match_band, &(template_job){input, output, dictionary});
}
