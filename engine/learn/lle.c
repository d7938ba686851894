/* Locally linear embedding (Roweis and Saul, 2000). */
#include <inttypes.h>

#include "learn/columns.h"
#include "learn/graph.h"
#include "learn/lobpcg.h"
#include "learn/neighbors.h"

/* Less would leave the weights to rounding wherever the neighbours outnumber the dimensions. */
static const double LEAST_REGULARIZER = 1e-12;
static const double GREATEST_REGULARIZER = 1e6;

st_status st_lle_check(const st_lle_options *options) {
    if (options->dims < 1 || options->neighbors < 1 || options->iterations < 1)
        return ST_FAIL(ST_INVALID, "dims, neighbors and iterations must be 1 or more");
    if (!(options->regularizer >= 0 && options->regularizer <= GREATEST_REGULARIZER))
        return ST_FAIL(ST_INVALID, "regularizer must be from 0 to %g, not %g; try 0.001",
                       GREATEST_REGULARIZER, options->regularizer);
    return ST_OK;
}

static st_status check_count(const st_lle_options *options, int64_t distinct) {
    if (distinct == 1)
        return ST_FAIL(ST_INVALID, "there is only 1 distinct row; give more than neighbors (%d)",
                       options->neighbors);
    const bool too_many_neighbors = options->neighbors >= distinct;
    const char *name = too_many_neighbors ? "neighbors" : "dims";
    if (too_many_neighbors && options->dims >= distinct)
        return ST_FAIL(ST_INVALID,
                       "neighbors (%d) and dims (%d) must be below the %" PRId64
                       " distinct rows; use neighbors <= %" PRId64 " and dims <= %" PRId64,
                       options->neighbors, options->dims, distinct, distinct - 1, distinct - 1);
    if (too_many_neighbors || options->dims >= distinct)
        return ST_FAIL(ST_INVALID,
                       "%s (%d) must be below the %" PRId64 " distinct rows; use %s <= %" PRId64,
                       name, too_many_neighbors ? options->neighbors : options->dims, distinct,
                       name, distinct - 1);
    return ST_OK;
}

static st_status find_weights(const st_tensor *queries, const st_tensor *points, st_neighbors found,
                              double regularizer, st_arena *device, st_matrix *weights) {
    *weights = st_arena_matrix(device, ST_DOUBLE, queries->shape[0], found.count);
    ST_TRY(device->status);
    return points->backend->manifold->local_weights(st_matrix_of(queries), st_matrix_of(points),
                                                    found, fmax(regularizer, LEAST_REGULARIZER),
                                                    weights->values);
}

/* The weights within a graph of the points. Both are on the host. */
static st_status weigh_graph(const st_tensor *points, st_neighbors graph, double regularizer,
                             double *weights) {
    const int64_t edges = points->shape[0] * graph.count;
    ST_ARENA(device, points->backend->hardware->heap);
    graph.indices = st_arena_upload(&device, graph.indices, edges, sizeof *graph.indices);
    st_matrix found;
    ST_TRY(find_weights(points, points, graph, regularizer, &device, &found));
    return device.heap->download(weights, found.values, edges * sizeof *weights);
}

/* I - W, in an arena of the host's, with point i in row and column places[i]. */
static st_status find_residuals(const st_tensor *points, const st_lle_options *options,
                                int64_t *places, st_arena *host, st_sparse_pair *residuals) {
    const st_matrix rows = st_matrix_of(points);
    ST_ARENA(scratch, &st_host_heap);
    st_neighbors graph;
    ST_TRY(st_find_neighbor_graph(points->backend, rows, options->neighbors, &scratch, &graph));
    ST_TRY(st_check_connected(points->backend, rows, graph));
    double *weights = st_arena_take(&scratch, rows.rows, graph.count * sizeof *weights);
    ST_TRY(scratch.status);
    ST_TRY(weigh_graph(points, graph, options->regularizer, weights));

    st_sparse_pair unordered;
    ST_TRY(st_sparse_residuals(rows.rows, graph, weights, nullptr, &scratch, &unordered));
    ST_TRY(st_order_rows(&unordered, places));
    return st_sparse_residuals(rows.rows, graph, weights, places, host, residuals);
}

/* Puts the rows of the eigenvectors back in the points' order, and gives each column unit variance
 * and a positive largest entry. */
static void scale_coordinates(const double *vectors, const int64_t *places, int64_t count, int dims,
                              float *coordinates) {
    for (int64_t dim = 0; dim < dims; dim++) {
        float peak = 0;
        for (int64_t row = 0; row < count; row++) {
            const float value = (float)(vectors[places[row] * dims + dim] * sqrt((double)count));
            coordinates[row * dims + dim] = value;
            peak = fabsf(value) > fabsf(peak) ? value : peak;
        }
        for (int64_t row = 0; peak < 0 && row < count; row++)
            coordinates[row * dims + dim] *= -1;
    }
}

static st_status embed(const st_tensor *points, const st_lle_options *options,
                       st_lle_report *report, st_tensor **coordinates, st_tensor **eigenvalues) {
    const int64_t count = points->shape[0];
    const int dims = options->dims;
    ST_ARENA(host, &st_host_heap);
    int64_t *places = st_arena_take(&host, count, sizeof *places);
    double *values = st_arena_take(&host, dims, sizeof *values);
    double *vectors = st_arena_take(&host, count, dims * sizeof *vectors);
    float *floats = st_arena_take(&host, count, dims * sizeof *floats);
    ST_TRY(host.status);

    st_sparse_pair residuals;
    ST_TRY(find_residuals(points, options, places, &host, &residuals));
    ST_TRY(st_count_closed_groups(&residuals, &report->closed_groups));
    ST_TRY(st_lowest_eigenvectors(points->backend, &residuals, options, values, vectors, report));
    scale_coordinates(vectors, places, count, dims, floats);
    ST_TRY(st_new_matrix(points->backend, count, dims, coordinates));
    ST_TRY(st_tensor_write(*coordinates, floats));
    return st_store_vector(points->backend, values, dims, eigenvalues);
}

st_status st_lle_fit(const st_tensor *rows, const st_lle_options *options, st_lle_report *report,
                     st_tensor **points, st_tensor **coordinates, st_tensor **eigenvalues,
                     st_tensor **embedded) {
    ST_TRY(st_lle_check(options));
    ST_TENSOR(checked);
    ST_TRY(st_checked_rows(rows, &checked));
    const int64_t count = checked->shape[0];
    ST_ARENA(host, &st_host_heap);
    int64_t *numbers = st_arena_take(&host, count, sizeof *numbers);
    int64_t *firsts = st_arena_take(&host, count, sizeof *firsts);
    ST_TRY(host.status);
    int64_t distinct_count;
    ST_TRY(
        st_number_rows(checked->backend, st_matrix_of(checked), numbers, firsts, &distinct_count));
    ST_TRY(check_count(options, distinct_count));

    ST_TENSOR(distinct);
    ST_TENSOR(found);
    ST_TENSOR(values);
    ST_TRY(st_tensor_index(checked, 0, firsts, distinct_count, &distinct));
    st_lle_report outcome;
    ST_TRY(embed(distinct, options, &outcome, &found, &values));
    ST_TRY(st_tensor_index(found, 0, numbers, count, embedded));
    *report = outcome;
    *points = st_tensor_move(&distinct);
    *coordinates = st_tensor_move(&found);
    *eigenvalues = st_tensor_move(&values);
    return ST_OK;
}

/* result = W coordinates */
static st_status interpolate(const st_tensor *queries, const st_lle_options *options,
                             const st_tensor *points, const st_tensor *coordinates,
                             st_tensor *result) {
    const st_backend *backend = points->backend;
    const int64_t count = queries->shape[0], k = options->neighbors;
    ST_ARENA(device, backend->hardware->heap);
    st_neighbors found;
    st_matrix weights;
    ST_TRY(st_find_neighbors(backend, st_matrix_of(queries), st_matrix_of(points), false,
                             options->neighbors, &device, &found));
    ST_TRY(find_weights(queries, points, found, options->regularizer, &device, &weights));

    ST_ARENA(host, &st_host_heap);
    int64_t *starts = st_arena_take(&host, count + 1, sizeof *starts);
    ST_TRY(host.status);
    for (int64_t row = 0; row <= count; row++)
        starts[row] = row * k;
    st_sparse sparse = {.rows = count, .columns = found.indices};
    sparse.starts = st_arena_upload(&device, starts, count + 1, sizeof *starts);
    sparse.floats = st_arena_take(&device, count * k, sizeof *sparse.floats);
    ST_TRY(device.status);
    ST_TRY(
        backend->algebra->convert(weights, nullptr, nullptr, st_floats(sparse.floats, count, k)));
    const st_sparse_product product = {sparse, 1, st_matrix_of(coordinates), st_matrix_of(result),
                                       .term_count = 0};
    return backend->manifold->sparse_multiply(&product);
}

st_status st_lle_apply(const st_tensor *rows, const st_lle_options *options,
                       const st_tensor *points, const st_tensor *coordinates,
                       st_tensor **embedded) {
    ST_TRY(st_lle_check(options));
    ST_TRY(st_tensor_check_devices(rows, points));
    ST_TRY(st_tensor_check_devices(rows, coordinates));
    ST_TENSOR(queries);
    ST_TENSOR(fitted);
    ST_TENSOR(known);
    ST_TRY(st_checked_rows(rows, &queries));
    ST_TRY(st_checked_rows(points, &fitted));
    ST_TRY(st_checked_rows(coordinates, &known));
    if (known->shape[0] != fitted->shape[0] || fitted->shape[0] < options->neighbors)
        return ST_FAIL(
            ST_INVALID,
            "its points (%s) do not suit its coordinates (%s) and neighbors; fit it again",
            st_tensor_describe(fitted).text, st_tensor_describe(known).text);
    if (queries->shape[1] != fitted->shape[1])
        return ST_FAIL(ST_INVALID,
                       "it was fitted on rows of %" PRId64 " values, but these have %" PRId64,
                       fitted->shape[1], queries->shape[1]);

    ST_TENSOR(result);
    ST_TRY(st_new_matrix(rows->backend, queries->shape[0], known->shape[1], &result));
    ST_TRY(interpolate(queries, options, fitted, known, result));
    *embedded = st_tensor_move(&result);
    return ST_OK;
}
