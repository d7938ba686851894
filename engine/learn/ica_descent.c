/* The cost is the sum of s E[log cosh y] over the sources, with s = 1 for a sparse source and -1
 * for one that is flatter than a Gaussian, as FastICA seeks both. In the angle between two filters,
 * its slope is s_i G_ij - s_j G_ji, and its curvature about |peakedness_i| + |peakedness_j|.
 *
 * Far from a minimum, a rough slope from a few patches is as good as any, so the search starts with
 * steps on batches. It ends with L-BFGS on all patches, seeded with that curvature: the Picard-O
 * method of Ablin, Cardoso and Gramfort (2018). */
#include "learn/ica_descent.h"

#include <math.h>
#include <string.h>

#include "core/progress.h"
#include "learn/ica_rotation.h"

constexpr int ROUGH_PASSES = 10;
constexpr int BATCHES = 10; /* in each rough pass */
constexpr int MEMORY = 7;   /* of L-BFGS, in steps */
constexpr int MOST_HALVINGS = 8;

static const double MOMENTUM = 0.5;
static const double LEAST_CURVATURE = 0.01; /* keeps steps between Gaussian sources short */

/* A step that was taken, and how the slope changed along it. */
typedef struct {
    double *angles, *slope_change;
    double curvature; /* their dot product */
} past_step;

typedef struct {
    const st_backend *backend;
    st_matrix whitened;
    int64_t count; /* of the values in each matrix below */
    st_sources *current, trial;
    double *slope, *angles, *fastica_step;
    past_step past[MEMORY]; /* the latest first */
    int remembered;
    int passes, max_passes;
    int progress;
} search;

static void count_pass(search *state) {
    state->passes++;
    st_progress_advance(state->progress, 1);
}

static double dot(const double *a, const double *b, int64_t count) {
    double total = 0;
    for (int64_t i = 0; i < count; i++)
        total += a[i] * b[i];
    return total;
}

static void add_scaled(double *target, double factor, const double *source, int64_t count) {
    for (int64_t i = 0; i < count; i++)
        target[i] += factor * source[i];
}

static void scale(double *values, double factor, int64_t count) {
    for (int64_t i = 0; i < count; i++)
        values[i] *= factor;
}

static double sign_of(const st_sources *sources, int64_t i) {
    return sources->peakedness[i] < 0 ? -1 : 1;
}

static void find_slope(const st_sources *sources, double *slope) {
    const int64_t size = sources->size;
    for (int64_t i = 0; i < size; i++)
        for (int64_t j = 0; j < size; j++)
            slope[i * size + j] = sign_of(sources, i) * sources->products[i * size + j] -
                                  sign_of(sources, j) * sources->products[j * size + i];
}

static double curvature_of(const st_sources *sources, int64_t i) {
    const double size = fabs(sources->peakedness[i]);
    return size > LEAST_CURVATURE ? size : LEAST_CURVATURE;
}

static void divide_by_curvature(const st_sources *sources, double *values) {
    const int64_t size = sources->size;
    for (int64_t i = 0; i < size; i++)
        for (int64_t j = 0; j < size; j++)
            values[i * size + j] /= curvature_of(sources, i) + curvature_of(sources, j);
}

/* Newton steps with momentum, each on a batch of the patches, which come in random order. */
static st_status descend_roughly(search *state) {
    st_sources *sources = state->current;
    const int64_t rows = state->whitened.rows, batches = st_min(BATCHES, rows);
    memset(state->angles, 0, state->count * sizeof *state->angles);
    for (; state->passes < st_min(ROUGH_PASSES, state->max_passes - 1); count_pass(state))
        for (int64_t i = 0; i < batches; i++) {
            const st_matrix batch =
                st_row_block(state->whitened, i * rows / batches, rows / batches);
            ST_TRY(st_measure_sources(state->backend, batch, sources));
            find_slope(sources, state->slope);
            divide_by_curvature(sources, state->slope);
            scale(state->angles, MOMENTUM, state->count);
            add_scaled(state->angles, -1, state->slope, state->count);
            ST_TRY(st_turn(sources->rotation, state->angles, sources->size, sources->rotation));
        }
    return ST_OK;
}

/* The two loops of L-BFGS. */
static void choose_angles(search *state) {
    const int64_t count = state->count;
    const int remembered = state->remembered;
    double *angles = state->angles, shares[MEMORY] = {};
    for (int64_t i = 0; i < count; i++)
        angles[i] = -state->slope[i];
    for (int k = 0; k < remembered; k++) {
        const past_step *past = &state->past[k];
        shares[k] = dot(past->angles, angles, count) / past->curvature;
        add_scaled(angles, -shares[k], past->slope_change, count);
    }
    divide_by_curvature(state->current, angles);
    for (int k = remembered; k-- > 0;) {
        const past_step *past = &state->past[k];
        const double share = dot(past->slope_change, angles, count) / past->curvature;
        add_scaled(angles, shares[k] - share, past->angles, count);
    }
}

static bool trial_costs_less(const search *state) {
    const st_sources *current = state->current;
    double rise = 0;
    for (int64_t i = 0; i < current->size; i++)
        rise += sign_of(current, i) * (state->trial.log_cosh[i] - current->log_cosh[i]);
    return rise < 0;
}

/* Halves the angles until turning by them lowers the cost. */
static st_status try_angles(search *state, bool *improved) {
    *improved = false;
    for (int i = 0; i <= MOST_HALVINGS && state->passes < state->max_passes; i++) {
        ST_TRY(st_turn(state->current->rotation, state->angles, state->current->size,
                       state->trial.rotation));
        ST_TRY(st_measure_sources(state->backend, state->whitened, &state->trial));
        count_pass(state);
        *improved = trial_costs_less(state);
        if (*improved)
            break;
        scale(state->angles, 0.5, state->count);
    }
    return ST_OK;
}

static bool have_same_signs(const st_sources *a, const st_sources *b) {
    for (int64_t i = 0; i < a->size; i++)
        if (sign_of(a, i) != sign_of(b, i))
            return false;
    return true;
}

/* Moves to the trial, and remembers the step. A change of sign makes it another cost, and a step
 * along which the slope did not rise would lead uphill; either clears the memory. */
static void accept_trial(search *state) {
    const bool is_same_cost = have_same_signs(&state->trial, state->current);
    st_copy_sources(&state->trial, state->current);

    past_step step = state->past[MEMORY - 1];
    memcpy(step.angles, state->angles, state->count * sizeof *step.angles);
    find_slope(state->current, step.slope_change);
    add_scaled(step.slope_change, -1, state->slope, state->count);
    step.curvature = dot(step.angles, step.slope_change, state->count);
    memmove(state->past + 1, state->past, (MEMORY - 1) * sizeof step);
    state->past[0] = step;

    const bool is_sound = is_same_cost && step.curvature > 0;
    state->remembered = is_sound ? (int)st_min(state->remembered + 1, MEMORY) : 0;
}

static st_status descend_finely(search *state, double tolerance, double *change) {
    ST_TRY(st_measure_sources(state->backend, state->whitened, state->current));
    count_pass(state);
    ST_TRY(st_fastica_step(state->current, state->fastica_step, change));
    while (*change > tolerance && state->passes < state->max_passes) {
        bool improved;
        find_slope(state->current, state->slope);
        choose_angles(state);
        ST_TRY(try_angles(state, &improved));
        if (improved) {
            accept_trial(state);
            ST_TRY(st_fastica_step(state->current, state->fastica_step, change));
        } else if (state->remembered > 0) {
            state->remembered = 0;
        } else {
            break; /* what is left to gain is lost in rounding */
        }
    }
    return ST_OK;
}

st_status st_descend(const st_backend *backend, st_matrix whitened, const st_ica_options *options,
                     st_sources *sources, st_ica_report *report) {
    const int64_t count = sources->size * sources->size;
    search state = {backend, whitened, count, sources, .max_passes = options->max_passes};
    ST_ARENA(host, &st_host_heap);
    state.trial = st_arena_sources(&host, sources->size);
    state.slope = st_arena_take(&host, count, sizeof(double));
    state.angles = st_arena_take(&host, count, sizeof(double));
    state.fastica_step = st_arena_take(&host, count, sizeof(double));
    for (int k = 0; k < MEMORY; k++) {
        state.past[k].angles = st_arena_take(&host, count, sizeof(double));
        state.past[k].slope_change = st_arena_take(&host, count, sizeof(double));
    }
    ST_TRY(host.status);

    ST_PROGRESS(progress, "solving", "passes", options->max_passes, true);
    state.progress = progress;
    ST_TRY(descend_roughly(&state));
    ST_TRY(descend_finely(&state, options->tolerance, &report->change));
    report->passes = state.passes;
    return ST_OK;
}
