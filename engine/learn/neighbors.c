#include "learn/neighbors.h"

#include <float.h>
#include <inttypes.h>
#include <string.h>

#include "core/progress.h"
#include "learn/moments.h"

constexpr int FEWEST_QUERIES = 512;    /* at a time, to repay BLAS for packing the points */
constexpr int MOST_PRODUCTS = 1 << 26; /* at a time */
/* Rounding grows with the length of a sum, so long ones are split. */
constexpr int LONGEST_SUM = 1024;

/* Products of floats lose what the rows have in common, so that is taken out first. */
typedef struct {
    st_matrix rows;
    float *norms;
} centred_rows;

static centred_rows take_centred(st_arena *arena, int64_t rows, int64_t columns) {
    const st_matrix values = st_arena_matrix(arena, ST_SINGLE, rows, columns);
    return (centred_rows){values, st_arena_take(arena, rows, sizeof(float))};
}

static st_status centre(const st_centred *origin, st_matrix rows, centred_rows *centred) {
    centred->rows.rows = rows.rows;
    ST_TRY(origin->backend->algebra->convert(rows, origin->means, nullptr, centred->rows));
    return origin->backend->manifold->row_norms(centred->rows, centred->norms);
}

static st_status multiply_rows(const st_backend *backend, st_matrix a, st_matrix b,
                               st_matrix products) {
    for (int64_t first = 0; first < a.columns; first += LONGEST_SUM)
        ST_TRY(backend->algebra->multiply(1, st_column_block(a, first, LONGEST_SUM),
                                          st_transposed(st_column_block(b, first, LONGEST_SUM)),
                                          first ? 1 : 0, products));
    return ST_OK;
}

/* The worst case of those products in any order, and a few more roundings for the rest. */
static float rounding_slack(int64_t columns) {
    const int64_t roundings = st_min(columns, LONGEST_SUM) + st_parts(columns, LONGEST_SUM) + 16;
    return (float)roundings * (FLT_EPSILON / 2);
}

static int64_t queries_at_a_time(const st_backend *backend, int64_t queries, int64_t points) {
    const int64_t slab = (int64_t)(backend->hardware->slab_bytes / sizeof(float));
    const int64_t wanted = st_max(slab / points, FEWEST_QUERIES);
    return st_min(queries, st_min(wanted, st_parts(MOST_PRODUCTS, points)));
}

st_status st_find_neighbors(const st_backend *backend, st_matrix queries, st_matrix points,
                            bool are_points, int count, st_arena *arena, st_neighbors *found) {
    if (points.rows > INT32_MAX)
        return ST_FAIL(ST_INVALID, "neighbours are found among at most %d rows", INT32_MAX);
    const int64_t step = queries_at_a_time(backend, queries.rows, points.rows);
    ST_ARENA(device, arena->heap);
    centred_rows all = take_centred(&device, points.rows, points.columns);
    centred_rows some = take_centred(&device, step, points.columns);
    const st_matrix products = st_arena_matrix(&device, ST_SINGLE, step, points.rows);
    int32_t *indices = st_arena_take(arena, queries.rows, count * sizeof *indices);
    ST_TRY(device.status);
    ST_TRY(arena->status);

    st_centred origin;
    ST_TRY(st_centre(backend, points, &device, &origin));
    ST_TRY(centre(&origin, points, &all));
    ST_PROGRESS(progress, "neighbours", "rows", queries.rows, false);
    for (int64_t first = 0; first < queries.rows; first += step) {
        const st_neighbor_search search = {
            .queries = st_row_block(queries, first, step),
            .points = points,
            .products = st_row_block(products, 0, queries.rows - first),
            .query_norms = some.norms,
            .point_norms = all.norms,
            .slack = rounding_slack(points.columns),
            .floor = 4 * FLT_MIN * (float)points.columns, /* for products that underflow */
            .first_self = are_points ? first : -1,
        };
        ST_TRY(st_check_interrupt());
        ST_TRY(centre(&origin, search.queries, &some));
        ST_TRY(multiply_rows(backend, some.rows, all.rows, search.products));
        ST_TRY(backend->manifold->select_neighbors(&search,
                                                   (st_neighbors){indices + first * count, count}));
        st_progress_advance(progress, search.queries.rows);
    }
    *found = (st_neighbors){indices, count};
    return ST_OK;
}

st_status st_find_neighbor_graph(const st_backend *backend, st_matrix points, int count,
                                 st_arena *host, st_neighbors *graph) {
    ST_ARENA(device, backend->hardware->heap);
    st_neighbors found;
    ST_TRY(st_find_neighbors(backend, points, points, true, count, &device, &found));
    int32_t *indices = st_arena_take(host, points.rows, count * sizeof *indices);
    ST_TRY(host->status);
    *graph = (st_neighbors){indices, count};
    return device.heap->download(indices, found.indices, points.rows * count * sizeof *indices);
}

st_status st_nearest_rows(const st_tensor *rows, int k, int32_t *nearest) {
    ST_TENSOR(points);
    ST_TRY(st_checked_rows(rows, &points));
    const int64_t count = points->shape[0];
    if (count < 2)
        return ST_FAIL(ST_INVALID, "a single row has no neighbours; give 2 or more");
    if (k < 1 || k >= count)
        return ST_FAIL(ST_INVALID,
                       "k is %d, but each row has %" PRId64 " others; use k from 1 to %" PRId64, k,
                       count - 1, count - 1);
    ST_ARENA(host, &st_host_heap);
    st_neighbors graph;
    ST_TRY(st_find_neighbor_graph(points->backend, st_matrix_of(points), k, &host, &graph));
    memcpy(nearest, graph.indices, count * k * sizeof *nearest);
    return ST_OK;
}

/* Goes through the rows with an open hash table, whose slots hold a row's index or -1. */
static int64_t number_by_fingerprint(const uint64_t *fingerprints, int64_t count, int64_t *slots,
                                     int64_t slot_count, int64_t *numbers, int64_t *firsts) {
    int64_t distinct_count = 0;
    memset(slots, -1, slot_count * sizeof *slots);
    for (int64_t row = 0; row < count; row++) {
        uint64_t slot = fingerprints[row] % slot_count;
        while (slots[slot] >= 0 && fingerprints[slots[slot]] != fingerprints[row])
            slot = (slot + 1) % slot_count;
        if (slots[slot] < 0) {
            slots[slot] = row;
            firsts[distinct_count] = row;
            numbers[row] = distinct_count++;
        } else {
            numbers[row] = numbers[slots[slot]];
        }
    }
    return distinct_count;
}

st_status st_number_rows(const st_backend *backend, st_matrix rows, int64_t *numbers,
                         int64_t *firsts, int64_t *distinct_count) {
    ST_ARENA(device, backend->hardware->heap);
    ST_ARENA(host, &st_host_heap);
    uint64_t *found = st_arena_take(&device, rows.rows, sizeof *found);
    uint64_t *fingerprints = st_arena_take(&host, rows.rows, sizeof *fingerprints);
    int64_t *slots = st_arena_take(&host, 2 * rows.rows, sizeof *slots);
    ST_TRY(device.status);
    ST_TRY(host.status);
    ST_TRY(backend->manifold->fingerprint_rows(rows, found));
    ST_TRY(device.heap->download(fingerprints, found, rows.rows * sizeof *found));
    *distinct_count =
        number_by_fingerprint(fingerprints, rows.rows, slots, 2 * rows.rows, numbers, firsts);
    return ST_OK;
}
