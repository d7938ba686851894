#include "learn/columns.h"

#include <inttypes.h>

st_status st_new_vector(const st_backend *backend, int64_t length, st_tensor **vector) {
    return st_tensor_new(backend->hardware->device, 1, &length, vector);
}

st_status st_new_matrix(const st_backend *backend, int64_t rows, int64_t columns,
                        st_tensor **matrix) {
    return st_tensor_new(backend->hardware->device, 2, (const int64_t[]){rows, columns}, matrix);
}

static st_matrix as_row(const st_tensor *vector) {
    return st_floats(vector->data, 1, vector->shape[0]);
}

st_status st_store_vector(const st_backend *backend, const double *values, int64_t length,
                          st_tensor **vector) {
    ST_ARENA(host, &st_host_heap);
    float *floats = st_arena_take(&host, length, sizeof *floats);
    ST_TRY(host.status);
    for (int64_t i = 0; i < length; i++)
        floats[i] = (float)values[i];
    ST_TENSOR(made);
    ST_TRY(st_new_vector(backend, length, &made));
    ST_TRY(st_tensor_write(made, floats));
    *vector = st_tensor_move(&made);
    return ST_OK;
}

st_status st_recall_vector(const st_tensor *vector, st_arena *host, double **values) {
    const int64_t length = st_tensor_count(vector);
    float *floats = st_arena_take(host, length, sizeof *floats);
    *values = st_arena_take(host, length, sizeof **values);
    ST_TRY(host->status);
    ST_TRY(st_tensor_read(vector, floats));
    for (int64_t i = 0; i < length; i++)
        (*values)[i] = floats[i];
    return ST_OK;
}

st_status st_store_means(const st_centred *centred, st_tensor **mean, st_tensor **rounding) {
    const struct st_algebra_kernels *algebra = centred->backend->algebra;
    const int64_t columns = centred->rows.columns;
    ST_TENSOR(nearest);
    ST_TENSOR(excess);
    ST_TRY(st_new_vector(centred->backend, columns, &nearest));
    ST_TRY(st_new_vector(centred->backend, columns, &excess));
    ST_TRY(algebra->convert(st_doubles(centred->means, 1, columns), nullptr, nullptr,
                            as_row(nearest)));
    ST_TRY(algebra->convert(as_row(nearest), centred->means, nullptr, as_row(excess)));
    *mean = st_tensor_move(&nearest);
    *rounding = st_tensor_move(&excess);
    return ST_OK;
}

st_status st_check_fitted(const st_tensor *rows, const st_tensor *fitted, int dims,
                          int64_t length) {
    ST_TRY(st_tensor_check_devices(rows, fitted));
    if (fitted->dims != dims || fitted->shape[dims - 1] != length || st_tensor_count(fitted) == 0 ||
        !st_tensor_is_contiguous(fitted))
        return ST_FAIL(ST_INVALID, "a fitted array of %s does not go with the others; fit again",
                       st_tensor_describe(fitted).text);
    return ST_OK;
}

st_status st_recall_means(const st_tensor *rows, const st_tensor *mean, const st_tensor *rounding,
                          st_arena *arena, st_centred *centred) {
    const int64_t columns = rows->shape[1];
    if (st_tensor_count(mean) != columns)
        return ST_FAIL(ST_INVALID,
                       "it was fitted on rows of %" PRId64 " values, but these have %" PRId64,
                       st_tensor_count(mean), columns);
    ST_TRY(st_check_fitted(rows, mean, 1, columns));
    ST_TRY(st_check_fitted(rows, rounding, 1, columns));
    const st_matrix excess = st_arena_matrix(arena, ST_DOUBLE, 1, columns);
    const st_matrix means = st_arena_matrix(arena, ST_DOUBLE, 1, columns);
    ST_TRY(arena->status);
    ST_TRY(rows->backend->algebra->convert(as_row(rounding), nullptr, nullptr, excess));
    ST_TRY(rows->backend->algebra->convert(as_row(mean), excess.values, nullptr, means));
    *centred = (st_centred){rows->backend, st_matrix_of(rows), means.values};
    return ST_OK;
}
