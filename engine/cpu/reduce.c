/* Reductions. Long lines are cut into pieces whose size does not depend on the number of threads,
 * so neither does any result. */
#include "core/parallel.h"
#include "cpu/simd.h"
#include "kernels/reduction.h"
#include "kernels/tensor.h"

constexpr int VALUES_A_TASK = 1 << 15;
/* Side by side, with their running results in the first-level cache. */
constexpr int LINES_A_BUNDLE = 1024;
constexpr int LEAST_PIECE = 128; /* so that partial results take far less room than the values */
constexpr int CHAINS = 4;        /* independent vectors of running results, to hide latency */

/* A unit of work is one piece of one bundle of lines that lie side by side. */
typedef struct {
    st_reduction reduction;
    st_lines lines;
    const double *centres;
    int64_t piece_length, pieces, bundles, units, units_a_task;
    st_partial *partials; /* line x piece; nullptr if lines are in one piece */
    double *results;
} reduce_job;

ALWAYS_INLINE double term(float value, bool squared, double centre) {
    return squared ? (value - centre) * (value - centre) : value;
}

ALWAYS_INLINE double sum_run(const float *values, int64_t count, bool squared, double centre) {
    constexpr int WIDTH = CHAINS * LANES / 2;
    double total = 0;
    int64_t i = 0;
    if (count >= WIDTH) {
        double sums[WIDTH] = {};
        for (; i + WIDTH <= count; i += WIDTH)
            for (int lane = 0; lane < WIDTH; lane++)
                sums[lane] += term(values[i + lane], squared, centre);
        for (int lane = 0; lane < WIDTH; lane++)
            total += sums[lane];
    }
    for (; i < count; i++)
        total += term(values[i], squared, centre);
    return total;
}

/* The greatest of at least LANES values, each times `sign`. */
static float greatest_of_run(const float *values, int64_t count, float sign) {
    vec greatest[CHAINS];
    for (int chain = 0; chain < CHAINS; chain++)
        greatest[chain] = vec_splat(-INFINITY);
    mask are_numbers = vec_less_equal(greatest[0], greatest[0]);
    for (int64_t i = 0; i < count; i += (int64_t)CHAINS * LANES) {
        for (int64_t chain = 0; chain < CHAINS; chain++) {
            const vec next = sign * vec_load(values + st_min(i + chain * LANES, count - LANES));
            greatest[chain] = vec_max(greatest[chain], next);
            are_numbers &= vec_less_equal(next, next);
        }
    }
    for (int chain = 1; chain < CHAINS; chain++)
        greatest[0] = vec_max(greatest[0], greatest[chain]);
    return mask_bits(are_numbers) == (1U << LANES) - 1 ? vec_largest(greatest[0]) : NAN;
}

/* The first place where `sign` times the value is not below `greatest`, which must occur. */
static int64_t place_in_run(const float *values, float sign, float greatest) {
    const vec bound = vec_splat(isnan(greatest) ? INFINITY : greatest);
    for (int64_t i = 0;; i += LANES) {
        const vec next = sign * vec_load(values + i);
        const mask below = isnan(greatest) ? vec_less_equal(next, bound) : vec_less(next, bound);
        const int lane = __builtin_ctz(~mask_bits(below));
        if (lane < LANES)
            return i + lane;
    }
}

static st_partial extreme_of_run(st_reduction reduction, const float *values, int64_t count) {
    const float sign = st_seeks_least(reduction) ? -1 : 1;
    if (count >= LANES) {
        const float greatest = greatest_of_run(values, count, sign);
        return (st_partial){greatest,
                            st_seeks_place(reduction) ? place_in_run(values, sign, greatest) : 0};
    }
    int64_t place = 0;
    for (int64_t i = 1; i < count; i++)
        place = st_exceeds(sign * values[i], sign * values[place]) ? i : place;
    return (st_partial){sign * values[place], place};
}

/* Records what was found in one piece of a line; its place counts from the start of the piece. */
static inline void deliver(const reduce_job *job, int64_t line, int64_t piece, st_partial found) {
    found.place += piece * job->piece_length;
    if (job->partials)
        job->partials[line * job->pieces + piece] = found;
    else
        job->results[line] = st_partial_finish(job->reduction, found, job->lines.length);
}

/* The part of the values that one unit of work covers. */
typedef struct {
    const float *values;
    int64_t first_line, width, piece, length;
} patch;

static void reduce_run(const reduce_job *job, patch run) {
    const double centre = job->centres ? job->centres[run.first_line] : 0;
    st_partial found = {};
    if (st_seeks_extreme(job->reduction))
        found = extreme_of_run(job->reduction, run.values, run.length);
    else if (st_sums_squares(job->reduction))
        found.value = sum_run(run.values, run.length, true, centre);
    else
        found.value = sum_run(run.values, run.length, false, 0);
    deliver(job, run.first_line, run.piece, found);
}

ALWAYS_INLINE void sum_bundle(const reduce_job *job, patch bundle, bool squared) {
    double sums[LINES_A_BUNDLE], centres[LINES_A_BUNDLE];
    for (int64_t i = 0; i < bundle.width; i++) {
        sums[i] = 0;
        centres[i] = job->centres ? job->centres[bundle.first_line + i] : 0;
    }
    for (int64_t place = 0; place < bundle.length; place++)
        for (int64_t i = 0; i < bundle.width; i++)
            sums[i] += term(bundle.values[place * job->lines.inner + i], squared, centres[i]);
    for (int64_t i = 0; i < bundle.width; i++)
        deliver(job, bundle.first_line + i, bundle.piece, (st_partial){sums[i], 0});
}

static void search_bundle(const reduce_job *job, patch bundle) {
    const float sign = st_seeks_least(job->reduction) ? -1 : 1;
    float greatest[LINES_A_BUNDLE];
    int32_t places[LINES_A_BUNDLE];
    for (int64_t i = 0; i < bundle.width; i++) {
        greatest[i] = -INFINITY;
        places[i] = 0;
    }
    for (int32_t place = 0; place < bundle.length; place++) {
        for (int64_t i = 0; i < bundle.width; i++) {
            const float value = sign * bundle.values[place * job->lines.inner + i];
            const bool wins = st_exceeds(value, greatest[i]);
            greatest[i] = wins ? value : greatest[i];
            places[i] = wins ? place : places[i];
        }
    }
    for (int64_t i = 0; i < bundle.width; i++)
        deliver(job, bundle.first_line + i, bundle.piece, (st_partial){greatest[i], places[i]});
}

static void reduce_patch(const reduce_job *job, int64_t outer, int64_t piece, int64_t bundle) {
    const st_lines lines = job->lines;
    const int64_t place = piece * job->piece_length, column = bundle * LINES_A_BUNDLE;
    const patch part = {
        .values = lines.values + (outer * lines.length + place) * lines.inner + column,
        .first_line = outer * lines.inner + column,
        .width = st_min(LINES_A_BUNDLE, lines.inner - column),
        .piece = piece,
        .length = st_min(job->piece_length, lines.length - place),
    };
    if (lines.inner == 1)
        reduce_run(job, part);
    else if (st_seeks_extreme(job->reduction))
        search_bundle(job, part);
    else if (st_sums_squares(job->reduction))
        sum_bundle(job, part, true);
    else
        sum_bundle(job, part, false);
}

static st_status reduce_units(const void *context, int64_t task, void *) {
    const reduce_job *job = context;
    const int64_t first = task * job->units_a_task, each = job->pieces * job->bundles;
    for (int64_t unit = first; unit < st_min(first + job->units_a_task, job->units); unit++) {
        if (each == 1) /* short lines would spend most of their time on the divisions */
            reduce_patch(job, unit, 0, 0);
        else
            reduce_patch(job, unit / each, unit % each / job->bundles, unit % job->bundles);
    }
    return ST_OK;
}

static void merge_pieces(const reduce_job *job) {
    for (int64_t line = 0; line < job->lines.outer * job->lines.inner; line++) {
        const st_partial *partials = job->partials + line * job->pieces;
        st_partial merged = partials[0];
        for (int64_t piece = 1; piece < job->pieces; piece++)
            merged = st_partial_merge(job->reduction, merged, partials[piece]);
        job->results[line] = st_partial_finish(job->reduction, merged, job->lines.length);
    }
}

st_status kernel_reduce(st_reduction reduction, st_lines lines, const double *centres,
                        double *results) {
    const int64_t width = st_min(lines.inner, LINES_A_BUNDLE);
    reduce_job job = {.reduction = reduction, .lines = lines, .centres = centres};
    job.results = results;
    job.piece_length = st_min(lines.length, st_max(VALUES_A_TASK / width, LEAST_PIECE));
    job.pieces = st_parts(lines.length, job.piece_length);
    job.bundles = st_parts(lines.inner, LINES_A_BUNDLE);
    job.units = lines.outer * job.pieces * job.bundles;
    job.units_a_task = st_parts(VALUES_A_TASK, job.piece_length * width);
    ST_ARENA(scratch, &st_host_heap);
    if (job.pieces > 1)
        job.partials =
            st_arena_take(&scratch, lines.outer * lines.inner * job.pieces, sizeof *job.partials);
    ST_TRY(scratch.status);
    ST_TRY(st_parallel_for(st_parts(job.units, job.units_a_task), 0, reduce_units, &job));
    if (job.partials)
        merge_pieces(&job);
    return ST_OK;
}
