/* Fitting ICA: whiten the patches, then find the rotation that makes their sources sparsest. */
#include <inttypes.h>
#include <math.h>
#include <string.h>

#include "core/progress.h"
#include "core/random.h"
#include "learn/ica_descent.h"
#include "learn/ica_rotation.h"
#include "learn/ica_whitening.h"

/* The sampler numbers its patches from 0 in the same stream. */
static const uint64_t START_SAMPLE = UINT64_MAX;

static st_status check_options(const st_tensor *patches, const st_ica_options *options) {
    if (patches->dims != 4)
        return ST_FAIL(ST_INVALID, "the patches must be count x features x size x size, not %s",
                       st_tensor_describe(patches).text);
    if (options->filters < 1 || options->max_passes < 1 || options->iterations < 0 ||
        !(options->tolerance > 0))
        return ST_FAIL(ST_INVALID, "filters, max_passes and tolerance must be above 0, and "
                                   "iterations must not be negative");
    const int64_t *shape = patches->shape;
    const int64_t values = shape[1] * shape[2] * shape[3];
    if (options->filters >= values)
        return ST_FAIL(ST_INVALID,
                       "filters must be below the %" PRId64 " values of a patch, not %d", values,
                       options->filters);
    if (options->filters >= shape[0])
        return ST_FAIL(ST_INVALID, "filters must be below the %" PRId64 " patches, not %d",
                       shape[0], options->filters);
    return ST_OK;
}

static st_status start_at_random(const st_ica_options *options, st_sources *sources) {
    st_random random = st_random_start(options->seed, options->stream, START_SAMPLE, 0);
    for (int64_t i = 0; i < sources->size * sources->size; i++)
        sources->rotation[i] = st_random_normal(&random);
    return st_orthogonalise(sources->rotation, sources->size);
}

static st_status run_fastica(const st_backend *backend, st_matrix whitened, int iterations,
                             st_sources *sources, st_ica_report *report) {
    const int64_t size = sources->size;
    ST_ARENA(host, &st_host_heap);
    const st_matrix step = st_arena_matrix(&host, ST_DOUBLE, size, size);
    const st_matrix moved = st_arena_matrix(&host, ST_DOUBLE, size, size);
    ST_TRY(host.status);
    ST_PROGRESS(progress, "solving", "passes", (int64_t)iterations + 1, false);
    for (int taken = 0;; taken++) {
        ST_TRY(st_measure_sources(backend, whitened, sources));
        ST_TRY(st_fastica_step(sources, step.values, &report->change));
        report->passes++;
        st_progress_advance(progress, 1);
        if (taken == iterations)
            return ST_OK;
        ST_TRY(st_host_product(step, st_doubles(sources->rotation, size, size), moved));
        memcpy(sources->rotation, moved.values, size * size * sizeof(double));
    }
}

static st_status find_rotation(const st_backend *backend, st_matrix whitened,
                               const st_ica_options *options, st_sources *sources,
                               st_ica_report *report) {
    ST_TRY(start_at_random(options, sources));
    if (options->iterations > 0)
        ST_TRY(run_fastica(backend, whitened, options->iterations, sources, report));
    else
        ST_TRY(st_descend(backend, whitened, options, sources, report));
    report->converged = report->change <= options->tolerance;
    for (int64_t i = 0; i < sources->size; i++)
        report->log_cosh += sources->log_cosh[i] / (double)sources->size;
    return ST_OK;
}

/* The rotated axes, shaped like the patches and on their device. */
static st_status rotate_axes(const st_sources *sources, st_matrix axes, const st_tensor *patches,
                             st_tensor **result) {
    const int64_t count = axes.rows * axes.columns;
    ST_ARENA(host, &st_host_heap);
    double *rotated = st_arena_take(&host, count, sizeof *rotated);
    float *values = st_arena_take(&host, count, sizeof *values);
    ST_TRY(host.status);
    ST_TRY(st_host_product(st_doubles(sources->rotation, axes.rows, axes.rows), axes,
                           st_doubles(rotated, axes.rows, axes.columns)));
    for (int64_t i = 0; i < count; i++)
        values[i] = (float)rotated[i];
    const int64_t shape[] = {axes.rows, patches->shape[1], patches->shape[2], patches->shape[3]};
    ST_TRY(st_tensor_new(st_tensor_device(patches), 4, shape, result));
    return st_tensor_write(*result, values);
}

st_status st_ica_fit(const st_tensor *patches, const st_ica_options *options, st_ica_report *report,
                     st_tensor **weights, st_tensor **basis) {
    ST_TRY(check_options(patches, options));
    const st_backend *backend = patches->backend;
    ST_TENSOR(dense);
    ST_TRY(st_tensor_contiguous(patches, st_tensor_device(patches), &dense));
    const st_matrix rows = st_floats(dense->data, dense->shape[0], dense->stride[0]);
    ST_TRY(st_check_rows(backend, rows, -INFINITY));

    ST_ARENA(host, &st_host_heap);
    ST_ARENA(device, backend->hardware->heap);
    st_whitening whitening;
    ST_TRY(st_whiten_patches(backend, rows, options->filters, &host, &device, &whitening));
    st_sources sources = st_arena_sources(&host, options->filters);
    ST_TRY(host.status);
    *report = (st_ica_report){.variance = whitening.variance};
    ST_TRY(find_rotation(backend, whitening.whitened, options, &sources, report));

    ST_TENSOR(forward);
    ST_TENSOR(backward);
    ST_TRY(rotate_axes(&sources, whitening.forward, patches, &forward));
    ST_TRY(rotate_axes(&sources, whitening.backward, patches, &backward));
    *weights = st_tensor_move(&forward);
    *basis = st_tensor_move(&backward);
    return ST_OK;
}
