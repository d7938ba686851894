#include "learn/spectrum.h"

#include <math.h>

#include "learn/eigen.h"

/* Shares of the largest eigenvalue. */
static const double LEAST_FOR_SINGLE = 1e-4, LEAST_FOR_PCA = 1e-10, LEAST_FOR_DOUBLE = 1e-14;

/* Products of floats near their least value lose digits. */
static const double SMALLEST_SINGLE_EIGENVALUE = 1e-20;

/* From this ratio of a matrix's sides on, its product takes longer than the eigenvectors do. */
constexpr int SLENDER = 16;

st_precision st_precision_for(double value, double largest) {
    const double least = fmax(LEAST_FOR_SINGLE * largest, SMALLEST_SINGLE_EIGENVALUE);
    return value > least ? ST_SINGLE : ST_DOUBLE;
}

st_status st_spectrum_new(int64_t size, bool of_rows, st_arena *host, st_spectrum *spectrum) {
    *spectrum = (st_spectrum){.size = size, .of_rows = of_rows};
    spectrum->values = st_arena_take(host, size, sizeof(double));
    spectrum->vectors = st_arena_take(host, size, size * sizeof(double));
    return host->status;
}

st_status st_spectrum_solve(st_spectrum *spectrum, int64_t dims) {
    const int64_t wanted = dims ? st_min(dims, spectrum->size) : spectrum->size;
    ST_TRY(st_symmetric_eigen(spectrum->vectors, spectrum->size, wanted, spectrum->values));
    const double least = (dims ? LEAST_FOR_PCA : LEAST_FOR_DOUBLE) * fabs(spectrum->values[0]);
    spectrum->count = 0;
    while (spectrum->count < wanted && spectrum->values[spectrum->count] > least)
        spectrum->count++;
    return ST_OK;
}

static st_status solve_in(st_precision precision, const st_centred *centred, int64_t dims,
                          st_spectrum *spectrum) {
    ST_TRY(spectrum->of_rows ? st_gram_matrix(centred, precision, spectrum->vectors)
                             : st_scatter_matrix(centred, precision, spectrum->vectors));
    return st_spectrum_solve(spectrum, dims);
}

st_status st_spectrum_of(const st_centred *centred, int64_t dims, st_arena *host,
                         st_spectrum *spectrum) {
    const int64_t rows = centred->rows.rows, columns = centred->rows.columns;
    const int64_t size = st_min(rows, columns);
    ST_TRY(st_spectrum_new(size, rows <= columns, host, spectrum));

    /* Single precision takes half the time, and the result shows whether it was enough. */
    if (dims > 0 && dims < size && st_max(rows, columns) >= SLENDER * size) {
        ST_TRY(solve_in(ST_SINGLE, centred, dims, spectrum));
        if (st_precision_for(spectrum->values[dims - 1], spectrum->values[0]) == ST_SINGLE)
            return ST_OK;
    }
    return solve_in(ST_DOUBLE, centred, dims, spectrum);
}

/* With X = U S V', the scores are U S. */
static st_status scale_vectors(const st_spectrum *spectrum, const st_heap *heap, st_matrix scores) {
    const int64_t count = spectrum->count, size = spectrum->size;
    ST_ARENA(host, &st_host_heap);
    double *scaled = st_arena_take(&host, size * count, sizeof *scaled);
    ST_TRY(host.status);
    for (int64_t k = 0; k < count; k++) {
        const double singular = sqrt(spectrum->values[k]);
        for (int64_t row = 0; row < size; row++)
            scaled[row * count + k] = spectrum->vectors[k * size + row] * singular;
    }
    return heap->upload(scores.values, scaled, size * count * sizeof *scaled);
}

st_status st_spectrum_scores(const st_spectrum *spectrum, const st_centred *centred,
                             st_arena *device, st_matrix *scores) {
    const int64_t count = spectrum->count, size = spectrum->size;
    const int64_t rows = spectrum->of_rows ? size : centred->rows.rows;
    *scores = st_arena_matrix(device, ST_DOUBLE, rows, count);
    ST_TRY(device->status);
    if (spectrum->of_rows)
        return scale_vectors(spectrum, device->heap, *scores);
    const double *axes = st_arena_upload(device, spectrum->vectors, count * size, sizeof *axes);
    ST_TRY(device->status);
    return st_project_rows(centred, st_doubles(axes, count, size), *scores);
}
