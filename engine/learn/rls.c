/* Regularised least squares, as a classifier of tensors. */
#include "learn/columns.h"
#include "learn/ridge.h"

st_status st_rls_fit(const st_tensor *rows, const st_classes *classes, double *lambda,
                     st_tensor **mean, st_tensor **rounding, st_tensor **weights,
                     st_tensor **bias) {
    ST_TENSOR(dense);
    ST_TRY(st_checked_rows(rows, &dense));
    ST_TRY(st_check_classes(classes, dense->shape[0]));
    const st_backend *backend = dense->backend;
    ST_ARENA(device, backend->hardware->heap);
    ST_ARENA(host, &st_host_heap);
    st_centred centred;
    st_ridge ridge = {.lambda = *lambda};
    ST_TRY(st_centre(backend, st_matrix_of(dense), &device, &centred));
    ST_TRY(st_ridge_fit(&centred, classes, 0, &host, &device, &ridge));

    ST_TENSOR(slopes);
    ST_TENSOR(offsets);
    ST_TRY(st_new_matrix(backend, classes->count, dense->shape[1], &slopes));
    ST_TRY(backend->algebra->convert(ridge.weights, nullptr, nullptr, st_matrix_of(slopes)));
    ST_TRY(st_store_vector(backend, ridge.bias, classes->count, &offsets));
    ST_TRY(st_store_means(&centred, mean, rounding));
    *lambda = ridge.lambda;
    *weights = st_tensor_move(&slopes);
    *bias = st_tensor_move(&offsets);
    return ST_OK;
}

st_status st_rls_apply(const st_tensor *rows, const st_tensor *mean, const st_tensor *rounding,
                       const st_tensor *weights, st_tensor **scores) {
    ST_TENSOR(dense);
    ST_TRY(st_checked_rows(rows, &dense));
    ST_ARENA(device, dense->backend->hardware->heap);
    st_centred centred;
    ST_TRY(st_recall_means(dense, mean, rounding, &device, &centred));
    ST_TRY(st_check_fitted(dense, weights, 2, dense->shape[1]));
    ST_TENSOR(result);
    ST_TRY(st_new_matrix(dense->backend, dense->shape[0], weights->shape[0], &result));
    ST_TRY(st_project_rows(&centred, st_matrix_of(weights), st_matrix_of(result)));
    *scores = st_tensor_move(&result);
    return ST_OK;
}
