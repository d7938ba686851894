/* Representational dissimilarity matrices, from a Gram matrix that is summed in double. */
#include <inttypes.h>

#include "kernels/manifold.h"
#include "learn/columns.h"

constexpr int STRIP_COLUMNS = 1024;

/* Sets the lower triangle of the Gram matrix of the rows, less their column means or else their
 * row means, whichever are given. */
static st_status sum_gram(const st_centred *centred, const double *row_means, st_matrix gram) {
    const struct st_algebra_kernels *algebra = centred->backend->algebra;
    const st_matrix rows = centred->rows;
    double host_ones[STRIP_COLUMNS];
    for (int i = 0; i < STRIP_COLUMNS; i++)
        host_ones[i] = 1;
    ST_ARENA(device, centred->backend->hardware->heap);
    const double *ones = st_arena_upload(&device, host_ones, STRIP_COLUMNS, sizeof *ones);
    const st_matrix buffer =
        st_arena_matrix(&device, ST_DOUBLE, rows.rows, st_min(rows.columns, STRIP_COLUMNS));
    ST_TRY(device.status);
    for (int64_t first = 0; first < rows.columns; first += STRIP_COLUMNS) {
        const st_matrix source = st_column_block(rows, first, STRIP_COLUMNS);
        const st_matrix strip = st_column_block(buffer, 0, source.columns);
        ST_TRY(st_check_interrupt());
        ST_TRY(algebra->convert(source, centred->means ? centred->means + first : nullptr, nullptr,
                                strip));
        if (row_means)
            ST_TRY(algebra->multiply(-1, st_doubles(row_means, rows.rows, 1),
                                     st_doubles(ones, 1, strip.columns), 1, strip));
        ST_TRY(algebra->self_product(1, strip, first ? 1 : 0, gram));
    }
    return ST_OK;
}

static st_status find_distance_gram(const st_backend *backend, st_matrix rows, st_matrix gram) {
    ST_ARENA(device, backend->hardware->heap);
    st_centred centred;
    ST_TRY(st_centre(backend, rows, &device, &centred));
    return sum_gram(&centred, nullptr, gram);
}

static st_status find_correlation_gram(const st_backend *backend, st_matrix rows, st_matrix gram) {
    ST_ARENA(device, backend->hardware->heap);
    ST_ARENA(host, &st_host_heap);
    const st_matrix column = st_arena_matrix(&device, ST_DOUBLE, rows.rows, 1);
    double *spreads = st_arena_take(&host, rows.rows, sizeof *spreads);
    ST_TRY(device.status);
    ST_TRY(host.status);
    ST_TRY(backend->manifold->row_means(rows, column.values));
    ST_TRY(sum_gram(&(st_centred){backend, rows, nullptr}, column.values, gram));

    st_matrix diagonal = st_column_block(gram, 0, 1);
    diagonal.pitch++;
    ST_TRY(backend->algebra->convert(diagonal, nullptr, nullptr, column));
    ST_TRY(device.heap->download(spreads, column.values, rows.rows * sizeof *spreads));
    for (int64_t row = 0; row < rows.rows; row++)
        if (spreads[row] == 0)
            return ST_FAIL(ST_INVALID,
                           "row %" PRId64 " is constant, so it has no correlation with others; "
                           "leave it out, or use metric = 'euclidean'",
                           row + 1);
    return ST_OK;
}

st_status st_rdm(const st_tensor *rows, st_metric metric, st_tensor **result) {
    ST_TENSOR(checked);
    ST_TRY(st_checked_rows(rows, &checked));
    const st_backend *backend = checked->backend;
    const int64_t count = checked->shape[0];
    ST_TENSOR(matrix);
    ST_TRY(st_new_matrix(backend, count, count, &matrix));
    ST_ARENA(device, backend->hardware->heap);
    const st_matrix gram = st_arena_matrix(&device, ST_DOUBLE, count, count);
    ST_TRY(device.status);
    if (metric == ST_EUCLIDEAN)
        ST_TRY(find_distance_gram(backend, st_matrix_of(checked), gram));
    else
        ST_TRY(find_correlation_gram(backend, st_matrix_of(checked), gram));
    ST_TRY(backend->manifold->dissimilarities(metric, gram, st_matrix_of(matrix)));
    *result = st_tensor_move(&matrix);
    return ST_OK;
}
