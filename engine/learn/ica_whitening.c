#include "learn/ica_whitening.h"

#include <inttypes.h>
#include <math.h>

#include "learn/eigen.h"

/* A direction counts if its variance is above both of these shares: of the largest variance, as in
 * PCA, and of the values' mean square, below which it is only their rounding. */
static const double LEAST_OF_LARGEST = 1e-10, LEAST_OF_MEAN_SQUARE = 1e-11;

static double trace(const double *matrix, int64_t size) {
    double total = 0;
    for (int64_t i = 0; i < size; i++)
        total += matrix[i * size + i];
    return total;
}

/* Takes the mean out of each line of a square matrix: rows or columns, as the strides say. */
static void centre_lines(double *matrix, int64_t size, int64_t line_stride, int64_t value_stride) {
    for (int64_t i = 0; i < size; i++) {
        double *line = matrix + i * line_stride;
        double total = 0;
        for (int64_t j = 0; j < size; j++)
            total += line[j * value_stride];
        for (int64_t j = 0; j < size; j++)
            line[j * value_stride] -= total / (double)size;
    }
}

/* The covariance of the patches once each has lost its mean. That is a projection, so it is applied
 * to the covariance from both sides, and the patches are left alone. */
static st_status find_covariance(const st_centred *patches, double *covariance,
                                 double *mean_square) {
    const int64_t size = patches->rows.columns;
    ST_ARENA(host, &st_host_heap);
    double *means = st_arena_take(&host, size, sizeof *means);
    ST_TRY(host.status);
    ST_TRY(patches->backend->hardware->heap->download(means, patches->means, size * sizeof *means));
    ST_TRY(st_scatter_matrix(patches, ST_DOUBLE, covariance));
    for (int64_t i = 0; i < size * size; i++)
        covariance[i] /= (double)patches->rows.rows;

    double energy = trace(covariance, size);
    for (int64_t i = 0; i < size; i++)
        energy += means[i] * means[i];
    *mean_square = energy / (double)size;

    centre_lines(covariance, size, size, 1);
    centre_lines(covariance, size, 1, size);
    return ST_OK;
}

static st_status check_rank(const double *variances, int64_t filters, double mean_square) {
    const double least = fmax(LEAST_OF_LARGEST * variances[0], LEAST_OF_MEAN_SQUARE * mean_square);
    int64_t rank = 0;
    while (rank < filters && variances[rank] > least)
        rank++;
    if (rank == 0)
        return ST_FAIL(ST_INVALID, "the patches are all alike but for their brightness, so there "
                                   "are no filters to learn; fit on images that are not blank");
    if (rank < filters)
        return ST_FAIL(ST_INVALID,
                       "filters = %" PRId64 " is above the rank of the patches, %" PRId64
                       "; use filters <= %" PRId64 ", or fit on more varied images",
                       filters, rank, rank);
    return ST_OK;
}

/* An eigenvector's sign is arbitrary, and would decide where the search for the filters starts. */
static double sign_of_peak(const double *axis, int64_t size) {
    double peak = 0;
    for (int64_t i = 0; i < size; i++)
        if (fabs(axis[i]) > fabs(peak))
            peak = axis[i];
    return copysign(1, peak);
}

static st_status find_axes(const st_centred *patches, st_whitening *whitening) {
    const int64_t filters = whitening->forward.rows, size = whitening->forward.columns;
    ST_ARENA(host, &st_host_heap);
    double *axes = st_arena_matrix(&host, ST_DOUBLE, size, size).values;
    double *variances = st_arena_take(&host, filters, sizeof *variances);
    ST_TRY(host.status);

    double mean_square;
    ST_TRY(find_covariance(patches, axes, &mean_square));
    const double total = trace(axes, size);
    ST_TRY(st_symmetric_eigen(axes, size, filters, variances));
    ST_TRY(check_rank(variances, filters, mean_square));

    double *forward = whitening->forward.values, *backward = whitening->backward.values;
    for (int64_t i = 0; i < filters; i++) {
        const double deviation = sqrt(variances[i]) * sign_of_peak(axes + i * size, size);
        for (int64_t j = i * size; j < (i + 1) * size; j++) {
            forward[j] = axes[j] / deviation;
            backward[j] = axes[j] * deviation;
        }
        whitening->variance += variances[i] / total;
    }
    return ST_OK;
}

st_status st_whiten_patches(const st_backend *backend, st_matrix patches, int64_t filters,
                            st_arena *host, st_arena *device, st_whitening *whitening) {
    const int64_t size = patches.columns;
    *whitening = (st_whitening){};
    whitening->whitened = st_arena_matrix(device, ST_SINGLE, patches.rows, filters);
    whitening->forward = st_arena_matrix(host, ST_DOUBLE, filters, size);
    whitening->backward = st_arena_matrix(host, ST_DOUBLE, filters, size);
    ST_TRY(device->status);
    ST_TRY(host->status);

    st_centred centred;
    ST_TRY(st_centre(backend, patches, device, &centred));
    ST_TRY(find_axes(&centred, whitening));
    const double *forward =
        st_arena_upload(device, whitening->forward.values, filters * size, sizeof *forward);
    ST_TRY(device->status);
    return st_project_rows(&centred, st_doubles(forward, filters, size), whitening->whitened);
}
