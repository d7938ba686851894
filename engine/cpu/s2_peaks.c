/* S2 for a reader that keeps only each template's best place.
 *
 * Depth can only lower a response, so exp(-shape / k) bounds it, and that takes one multiply-add a
 * unit instead of five. Every place gets the bound; only those whose bound reaches the best
 * response so far get a response, and the others are 0. Which places those are depends on the order
 * of the work, but the winner is always among them. */
#include "cpu/s2_peaks.h"

#include <float.h>
#include <stdatomic.h>

#include "core/parallel.h"
#include "cpu/bands.h"
#include "cpu/s2_listed.h"
#include "kernels/templates.h"

constexpr int BAND_ROWS = 16;
constexpr int BLOCK_VECTORS = ST_TEMPLATE_BLOCK / LANES;
constexpr int TILE_PLACES = 12 / BLOCK_VECTORS; /* twelve sums hide the latency of a multiply-add */
constexpr int STRETCH_PLACES = 24;              /* screened against one set of bests */

typedef struct {
    packed_map packed;
    _Atomic float *bests; /* by view and feature. A lost update only leaves more places to try. */
    const st_matching *matching;
    const st_winner *winners;
} search_job;

/* A block of templates on its way through a band. */
typedef struct {
    packed_level level;
    int first_feature, features;
    _Atomic float *bests;
    float share;                    /* of the squares, that counts */
    float least[ST_TEMPLATE_BLOCK]; /* that sum f t - sum f^2 / 2 must reach */
    int waiting_count[ST_TEMPLATE_BLOCK];
    listed_place waiting[ST_TEMPLATE_BLOCK][LANES + STRETCH_PLACES];
} block_search;

/* Leaves room for the rounding of the bound and of the response, which are summed in different
 * orders. In an even patch every term rounds the same way, so that grows with its length. */
static float squares_share(const packed_map *map) {
    const float size = (float)map->dictionary->size;
    return 1 - 4 * ST_SUM_ERROR - size * size * (float)map->input->shape.features * FLT_EPSILON;
}

/* exp(-(sum f^2 - 2 sum f t + sum t^2) / k) >= best */
static void set_bar(block_search *search, int lane, float best) {
    const packed_map *map = search->level.map;
    const int index = map->output->first_feature + search->first_feature + lane;
    const float most_shape = st_most_shape(best, map->dictionary->sharpness[index]);
    search->least[lane] = (search->share * map->dictionary->energy[index] - most_shape) / 2;
}

/* Sets bit `first + i` of a template's mark if the bound at places[first + i] reaches its bar. */
static inline void screen_tile(const block_search *search, const listed_place *places, int first,
                               ivec marks[BLOCK_VECTORS]) {
    const packed_level *level = &search->level;
    const int size = level->map->dictionary->size;
    const int64_t run = (int64_t)size * level->map->input->shape.features;
    const int block =
        (level->map->output->first_feature + search->first_feature) / ST_TEMPLATE_BLOCK;
    const st_template_unit *unit = level->map->dictionary->units + block * run * size;
    const float *corners[TILE_PLACES];
    for (int place = 0; place < TILE_PLACES; place++)
        corners[place] = level->activity + places[first + place].corner;

    vec totals[TILE_PLACES][BLOCK_VECTORS] = {};
    for (int64_t start = 0; start < size * level->pitch; start += level->pitch) {
        for (int64_t i = start; i < start + run; i++, unit++) {
#pragma GCC unroll 12
            for (int place = 0; place < TILE_PLACES; place++)
                for (int64_t k = 0; k < BLOCK_VECTORS; k++)
                    totals[place][k] += corners[place][i] * vec_load(unit->activity + k * LANES);
        }
    }
#pragma GCC unroll 12
    for (int place = 0; place < TILE_PLACES; place++) {
        const float half_energy = search->share / 2 * level->energy[places[first + place].cell];
        const vec bit = (vec)((ivec){} + (1 << (first + place)));
        for (int64_t k = 0; k < BLOCK_VECTORS; k++) {
            const vec least = vec_load(search->least + k * LANES) + half_energy;
            marks[k] |= (ivec)vec_select(vec_less(totals[place][k], least), vec_splat(0), bit);
        }
    }
}

/* Takes the last `count` places off a template's list. */
static void try_waiting(block_search *search, int lane, int count) {
    search->waiting_count[lane] -= count;
    const listed_place *places = search->waiting[lane] + search->waiting_count[lane];
    const float largest = respond_at(&search->level, search->first_feature + lane, places, count);
    if (largest > atomic_load_explicit(&search->bests[lane], memory_order_relaxed)) {
        atomic_store_explicit(&search->bests[lane], largest, memory_order_relaxed);
        set_bar(search, lane, largest);
    }
}

static void search_stretch(block_search *search, listed_place places[STRETCH_PLACES], int count) {
    for (int i = count; i < STRETCH_PLACES; i++)
        places[i] = places[0];
    ivec marks[BLOCK_VECTORS] = {};
    for (int first = 0; first < count; first += TILE_PLACES)
        screen_tile(search, places, first, marks);
    for (int lane = 0; lane < search->features; lane++) {
        unsigned mark = marks[lane / LANES][lane % LANES] & ((1 << count) - 1);
        for (; mark; mark &= mark - 1)
            search->waiting[lane][search->waiting_count[lane]++] = places[__builtin_ctz(mark)];
        while (search->waiting_count[lane] >= LANES)
            try_waiting(search, lane, LANES);
    }
}

static int template_blocks(const st_map *output) {
    return (int)st_parts(output->shape.features, ST_TEMPLATE_BLOCK);
}

static void start_search(const search_job *job, band at, block_search *search) {
    const st_map *output = job->packed.output;
    const int64_t width = output->shape.level[at.level].columns;
    search->level = packed_level_of(&job->packed, at.view, at.level);
    search->share = squares_share(&job->packed);
    search->first_feature = at.feature * ST_TEMPLATE_BLOCK;
    search->features =
        (int)st_min(ST_TEMPLATE_BLOCK, output->shape.features - search->first_feature);
    search->bests = job->bests + (int64_t)at.view * output->shape.features + search->first_feature;
    memset(search->least, 0, sizeof search->least);
    memset(search->waiting_count, 0, sizeof search->waiting_count);
    for (int lane = 0; lane < search->features; lane++) {
        const int64_t plane = st_map_plane(output, at.view, at.level, search->first_feature + lane);
        memset(output->activity + plane + at.first_row * width, 0, at.rows * width * sizeof(float));
        set_bar(search, lane, atomic_load_explicit(&search->bests[lane], memory_order_relaxed));
    }
}

/* The coarse levels come first: they are small, and their bests spare the large ones. */
static st_status search_band(const void *context, int64_t index, void *scratch) {
    const search_job *job = context;
    const st_map *output = job->packed.output;
    const int64_t per_view = bands_of_view(output, template_blocks(output), BAND_ROWS);
    const int64_t mirrored = index / per_view * per_view + (per_view - 1 - index % per_view);
    const band at = band_at(output, template_blocks(output), BAND_ROWS, mirrored);
    block_search *search = scratch;
    start_search(job, at, search);

    listed_place places[STRETCH_PLACES];
    int count = 0;
    for (int row = at.first_row; row < at.first_row + at.rows; row++) {
        ST_TRY(st_check_interrupt());
        for (int column = 0; column < output->shape.level[at.level].columns; column++) {
            places[count++] = place_at(&search->level, row, column);
            if (count == STRETCH_PLACES) {
                search_stretch(search, places, count);
                count = 0;
            }
        }
    }
    if (count > 0)
        search_stretch(search, places, count);
    for (int lane = 0; lane < search->features; lane++)
        if (search->waiting_count[lane] > 0)
            try_waiting(search, lane, search->waiting_count[lane]);
    return ST_OK;
}

/* Responds in the matching's rows around a winner, on `count` columns from `first` to its right. */
static void fill_around(const search_job *job, int view, int feature, st_winner winner, int first,
                        int count) {
    const packed_level level = packed_level_of(&job->packed, view, winner.level);
    const st_level *output = &job->packed.output->shape.level[winner.level];
    const int bottom = (int)st_min(winner.row + job->matching->rows + 1, output->rows);
    const int right = (int)st_min(winner.column + first + count, output->columns);
    for (int row = (int)st_max(winner.row - job->matching->rows, 0); row < bottom; row++) {
        for (int left = (int)st_max(winner.column + first, 0); left < right; left += LANES) {
            listed_place places[LANES];
            for (int lane = 0; lane < LANES; lane++)
                places[lane] = place_at(&level, row, left + lane);
            respond_at(&level, feature, places, (int)st_min(LANES, right - left));
        }
    }
}

/* A task has both eyes of a template, since each one's matching reads the other. */
static st_status fill_for_matching(const void *context, int64_t index, void *) {
    const search_job *job = context;
    const int64_t features = job->packed.output->shape.features;
    const int feature = (int)(index % features), window = job->matching->window;
    for (int eye = 0; eye < 2; eye++) {
        const int view = (int)(index / features) * 2 + eye;
        const st_winner winner = job->winners[view * features + feature];
        if (winner.level == ST_NO_WINNER)
            continue;
        const st_span shifts = job->matching->shifts[winner.level];
        const int leftmost = st_leftmost_match(shifts, st_match_direction(view));
        fill_around(job, view, feature, winner, -window, 2 * window + 1);
        fill_around(job, view ^ 1, feature, winner, leftmost - window, 2 * window + shifts.count);
    }
    return ST_OK;
}

st_status search_for_peaks(const st_map *input, const st_dictionary *dictionary,
                           const st_matching *matching, const st_map *output) {
    ST_ARENA(memory, &st_host_heap);
    const int64_t planes = (int64_t)st_map_views(output) * output->shape.features;
    search_job job = {
        .bests = st_arena_take_zeros(&memory, planes, sizeof *job.bests),
        .matching = matching,
    };
    ST_TRY(pack_map(input, dictionary, output, &memory, &job.packed));
    ST_TRY(st_parallel_for(band_count(output, template_blocks(output), BAND_ROWS),
                           sizeof(block_search), search_band, &job));
    if (!matching)
        return ST_OK;

    const st_contest contest = {
        .values = output->activity,
        .maxima = st_arena_take(&memory, planes, sizeof(float)),
        .winners = st_arena_take(&memory, planes, sizeof(st_winner)),
        .floor = matching->threshold,
    };
    ST_TRY(memory.status);
    ST_TRY(kernel_peak(output, nullptr, contest));
    job.winners = contest.winners;
    return st_parallel_for(planes / 2, 0, fill_for_matching, &job);
}
