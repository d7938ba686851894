/* The vector layers that keep the shape of their rows: Log, Normalize and Standardize. */
#include <float.h>
#include <math.h>

#include "learn/columns.h"

static st_status new_like(const st_tensor *rows, st_tensor **result) {
    return st_new_matrix(rows->backend, rows->shape[0], rows->shape[1], result);
}

static st_status check_positive(const st_tensor *rows) {
    const st_status status = st_check_rows(rows->backend, st_matrix_of(rows), FLT_MIN);
    if (status == ST_INVALID)
        return ST_FAIL(status, "%s, unless there is an offset; try offset = 1e-6", st_error());
    return status;
}

st_status st_rows_log(const st_tensor *rows, double offset, st_tensor **result) {
    ST_TENSOR(dense);
    ST_TENSOR(logs);
    ST_TRY(st_checked_rows(rows, &dense));
    ST_TRY(st_check_rows(dense->backend, st_matrix_of(dense), 0));
    if (offset < FLT_MIN)
        ST_TRY(check_positive(dense));
    ST_TRY(new_like(dense, &logs));
    ST_TRY(dense->backend->algebra->offset_log(dense->data, st_tensor_count(dense), (float)offset,
                                               logs->data));
    *result = st_tensor_move(&logs);
    return ST_OK;
}

st_status st_rows_normalize(const st_tensor *rows, st_tensor **result) {
    ST_TENSOR(dense);
    ST_TENSOR(units);
    ST_TRY(st_checked_rows(rows, &dense));
    ST_TRY(new_like(dense, &units));
    ST_TRY(dense->backend->algebra->normalize_rows(st_matrix_of(dense), st_matrix_of(units)));
    *result = st_tensor_move(&units);
    return ST_OK;
}

static st_status find_deviations(const st_centred *centred, st_tensor **deviations) {
    const st_backend *backend = centred->backend;
    const int64_t columns = centred->rows.columns;
    const double count = (double)centred->rows.rows;
    ST_ARENA(device, backend->hardware->heap);
    ST_ARENA(host, &st_host_heap);
    double *squares = st_arena_take(&device, columns, sizeof *squares);
    double *values = st_arena_take(&host, columns, sizeof *values);
    ST_TRY(device.status);
    ST_TRY(host.status);
    ST_TRY(backend->algebra->column_means(centred->rows, centred->means, squares));
    ST_TRY(device.heap->download(values, squares, columns * sizeof *values));
    for (int64_t i = 0; i < columns; i++)
        values[i] = sqrt(values[i] * count / (count - 1));
    return st_store_vector(backend, values, columns, deviations);
}

st_status st_standardize_fit(const st_tensor *rows, st_tensor **mean, st_tensor **rounding,
                             st_tensor **deviations) {
    ST_TENSOR(dense);
    ST_TRY(st_checked_rows(rows, &dense));
    if (dense->shape[0] < 2)
        return ST_FAIL(ST_INVALID, "fitting takes 2 rows or more, but there is only 1");
    ST_ARENA(device, dense->backend->hardware->heap);
    ST_TENSOR(found);
    st_centred centred;
    ST_TRY(st_centre(dense->backend, st_matrix_of(dense), &device, &centred));
    ST_TRY(find_deviations(&centred, &found));
    ST_TRY(st_store_means(&centred, mean, rounding));
    *deviations = st_tensor_move(&found);
    return ST_OK;
}

st_status st_standardize_apply(const st_tensor *rows, const st_tensor *mean,
                               const st_tensor *rounding, const st_tensor *deviations,
                               st_tensor **result) {
    ST_TENSOR(dense);
    ST_TRY(st_checked_rows(rows, &dense));
    const int64_t columns = dense->shape[1];
    ST_ARENA(device, dense->backend->hardware->heap);
    ST_ARENA(host, &st_host_heap);
    st_centred centred;
    ST_TRY(st_recall_means(dense, mean, rounding, &device, &centred));
    ST_TRY(st_check_fitted(dense, deviations, 1, columns));

    double *factors;
    ST_TRY(st_recall_vector(deviations, &host, &factors));
    for (int64_t i = 0; i < columns; i++)
        factors[i] = factors[i] > 0 ? 1 / factors[i] : 0;
    const double *scales = st_arena_upload(&device, factors, columns, sizeof *factors);
    ST_TRY(device.status);

    ST_TENSOR(scores);
    ST_TRY(new_like(dense, &scores));
    ST_TRY(dense->backend->algebra->convert(centred.rows, centred.means, scales,
                                            st_matrix_of(scores)));
    *result = st_tensor_move(&scores);
    return ST_OK;
}
