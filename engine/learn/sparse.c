#include "learn/sparse.h"

#include <string.h>

static st_sparse take_sparse(st_arena *host, int64_t rows, int64_t entries) {
    st_sparse sparse = {.rows = rows};
    sparse.starts = st_arena_take(host, rows + 1, sizeof *sparse.starts);
    sparse.columns = st_arena_take(host, entries, sizeof *sparse.columns);
    sparse.doubles = st_arena_take(host, entries, sizeof *sparse.doubles);
    sparse.floats = st_arena_take(host, entries, sizeof *sparse.floats);
    return sparse;
}

static void set_entry(st_sparse sparse, int64_t entry, int64_t column, double value) {
    sparse.columns[entry] = (int32_t)column;
    sparse.doubles[entry] = value;
    sparse.floats[entry] = (float)value;
}

/* A counting sort by column. Each start is moved back from its row's end as the row is filled. */
static void transpose(st_sparse source, st_sparse target) {
    memset(target.starts, 0, (target.rows + 1) * sizeof *target.starts);
    for (int64_t entry = 0; entry < source.starts[source.rows]; entry++)
        target.starts[source.columns[entry]]++;
    for (int64_t row = 0; row < target.rows; row++)
        target.starts[row + 1] += target.starts[row];
    for (int64_t row = source.rows - 1; row >= 0; row--)
        for (int64_t entry = source.starts[row]; entry < source.starts[row + 1]; entry++)
            set_entry(target, --target.starts[source.columns[entry]], row, source.doubles[entry]);
}

st_status st_sparse_residuals(int64_t count, st_neighbors graph, const double *weights,
                              const int64_t *places, st_arena *host, st_sparse_pair *pair) {
    const int64_t k = graph.count, entries = count * (k + 1);
    const st_sparse a = take_sparse(host, count, entries);
    const st_sparse transposed = take_sparse(host, count, entries);
    ST_TRY(host->status);
    for (int64_t row = 0; row <= count; row++)
        a.starts[row] = row * (k + 1);
    for (int64_t row = 0; row < count; row++) {
        const int64_t place = places ? places[row] : row, first = a.starts[place];
        set_entry(a, first, place, 1);
        for (int64_t i = 0; i < k; i++) {
            const int64_t other = graph.indices[row * k + i];
            set_entry(a, first + 1 + i, places ? places[other] : other, -weights[row * k + i]);
        }
    }
    transpose(a, transposed);
    *pair = (st_sparse_pair){a, transposed, entries};
    return st_check_interrupt();
}

static st_sparse upload(st_sparse sparse, int64_t entries, st_arena *device) {
    sparse.starts = st_arena_upload(device, sparse.starts, sparse.rows + 1, sizeof *sparse.starts);
    sparse.columns = st_arena_upload(device, sparse.columns, entries, sizeof *sparse.columns);
    sparse.doubles = st_arena_upload(device, sparse.doubles, entries, sizeof *sparse.doubles);
    sparse.floats = st_arena_upload(device, sparse.floats, entries, sizeof *sparse.floats);
    return sparse;
}

st_status st_sparse_upload(const st_sparse_pair *pair, st_arena *device, st_sparse_pair *uploaded) {
    uploaded->a = upload(pair->a, pair->entries, device);
    uploaded->transposed = upload(pair->transposed, pair->entries, device);
    uploaded->entries = pair->entries;
    return device->status;
}
