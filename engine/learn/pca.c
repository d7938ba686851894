/* Principal component analysis. No centred copy of the rows is ever made. */
#include <math.h>

#include "learn/columns.h"
#include "learn/spectrum.h"

/* Rounding errors in every score go with the largest deviation. Scores that are a smaller share of
 * it than this are summed in double. */
static const double LEAST_SINGLE_DEVIATION = 1e-3;

/* With X = U S V', the axes V' are at hand if X'X was solved, and otherwise are U' X / S. */
static st_status find_axes(const st_centred *centred, const st_spectrum *spectrum, st_matrix axes) {
    const struct st_algebra_kernels *algebra = centred->backend->algebra;
    const int64_t count = spectrum->count, size = spectrum->size;
    if (spectrum->of_rows)
        for (int64_t k = 0; k < count; k++)
            for (int64_t i = 0; i < size; i++)
                spectrum->vectors[k * size + i] /= sqrt(spectrum->values[k]);

    ST_ARENA(device, centred->backend->hardware->heap);
    const double *vectors =
        st_arena_upload(&device, spectrum->vectors, count * size, sizeof *vectors);
    ST_TRY(device.status);
    if (!spectrum->of_rows)
        return algebra->convert(st_doubles(vectors, count, size), nullptr, nullptr, axes);

    const st_precision precision =
        st_precision_for(spectrum->values[count - 1], spectrum->values[0]);
    const st_matrix weights = st_arena_matrix(&device, precision, count, size);
    ST_TRY(device.status);
    ST_TRY(algebra->convert(st_doubles(vectors, count, size), nullptr, nullptr, weights));
    return st_combine_rows(centred, weights, axes);
}

/* Turns each axis so that its largest entry is positive. */
static st_status orient_axes(const st_backend *backend, st_matrix axes) {
    ST_ARENA(device, backend->hardware->heap);
    ST_ARENA(host, &st_host_heap);
    float *found = st_arena_take(&device, axes.rows, sizeof *found);
    float *peaks = st_arena_take(&host, axes.rows, sizeof *peaks);
    double *signs = st_arena_take(&host, axes.rows, sizeof *signs);
    ST_TRY(device.status);
    ST_TRY(host.status);
    ST_TRY(backend->algebra->row_peaks(axes, found));
    ST_TRY(device.heap->download(peaks, found, axes.rows * sizeof *peaks));
    for (int64_t k = 0; k < axes.rows; k++)
        signs[k] = peaks[k] < 0 ? -1 : 1;
    const double *factors = st_arena_upload(&device, signs, axes.rows, sizeof *signs);
    ST_TRY(device.status);
    return backend->algebra->scale_rows(axes, factors);
}

st_status st_pca_fit(const st_tensor *rows, int dims, st_tensor **mean, st_tensor **rounding,
                     st_tensor **axes, st_tensor **deviations) {
    if (dims < 1)
        return ST_FAIL(ST_INVALID, "dims must be 1 or more, not %d", dims);
    ST_TENSOR(dense);
    ST_TRY(st_checked_rows(rows, &dense));
    const st_backend *backend = dense->backend;
    ST_ARENA(device, backend->hardware->heap);
    ST_ARENA(host, &st_host_heap);
    st_centred centred;
    st_spectrum spectrum;
    ST_TRY(st_centre(backend, st_matrix_of(dense), &device, &centred));
    ST_TRY(st_spectrum_of(&centred, dims, &host, &spectrum));
    if (spectrum.count == 0)
        return ST_FAIL(ST_INVALID, "fitting takes 2 or more rows that differ, but %s",
                       dense->shape[0] == 1 ? "there is only 1" : "these are all the same");

    ST_TENSOR(directions);
    ST_TRY(st_new_matrix(backend, spectrum.count, dense->shape[1], &directions));
    ST_TRY(find_axes(&centred, &spectrum, st_matrix_of(directions)));
    ST_TRY(orient_axes(backend, st_matrix_of(directions)));

    ST_TENSOR(spreads);
    for (int64_t k = 0; k < spectrum.count; k++)
        spectrum.values[k] = sqrt(spectrum.values[k] / (double)(dense->shape[0] - 1));
    ST_TRY(st_store_vector(backend, spectrum.values, spectrum.count, &spreads));
    ST_TRY(st_store_means(&centred, mean, rounding));
    *axes = st_tensor_move(&directions);
    *deviations = st_tensor_move(&spreads);
    return ST_OK;
}

st_status st_pca_apply(const st_tensor *rows, const st_tensor *mean, const st_tensor *rounding,
                       const st_tensor *axes, const st_tensor *deviations, double whiten,
                       st_tensor **scores) {
    ST_TENSOR(dense);
    ST_TRY(st_checked_rows(rows, &dense));
    ST_ARENA(device, dense->backend->hardware->heap);
    ST_ARENA(host, &st_host_heap);
    st_centred centred;
    ST_TRY(st_recall_means(dense, mean, rounding, &device, &centred));
    ST_TRY(st_check_fitted(dense, axes, 2, dense->shape[1]));
    const int64_t count = axes->shape[0];
    ST_TRY(st_check_fitted(dense, deviations, 1, count));

    double *factors;
    ST_TRY(st_recall_vector(deviations, &host, &factors));
    const st_precision precision =
        factors[count - 1] > LEAST_SINGLE_DEVIATION * factors[0] ? ST_SINGLE : ST_DOUBLE;
    for (int64_t k = 0; k < count; k++)
        factors[k] = factors[k] > 0 ? pow(factors[k], -whiten) : 0;

    ST_TENSOR(result);
    ST_TRY(st_new_matrix(dense->backend, dense->shape[0], count, &result));
    const st_matrix products = precision == ST_SINGLE
                                   ? st_matrix_of(result)
                                   : st_arena_matrix(&device, ST_DOUBLE, dense->shape[0], count);
    const double *scales = st_arena_upload(&device, factors, count, sizeof *factors);
    ST_TRY(device.status);
    ST_TRY(st_project_rows(&centred, st_matrix_of(axes), products));
    ST_TRY(dense->backend->algebra->convert(products, nullptr, scales, st_matrix_of(result)));
    *scores = st_tensor_move(&result);
    return ST_OK;
}
