/* Only the squares on the diagonal go to the host. As they are kept inverted, all else is matrix
 * products. */
#include "learn/cholesky.h"

#include <float.h>
#include <lapacke.h>
#include <string.h>

#include "learn/moments.h"

constexpr int PANEL_ROWS = 192;
constexpr int SHIFTS_TRIED = 5;
constexpr int SHIFT_GROWTH = 100;

st_status st_cholesky_plan(st_sparse a, st_arena *host, st_cholesky *factor) {
    const int64_t count = st_parts(a.rows, PANEL_ROWS);
    int64_t *ends = st_arena_take(host, count, sizeof *ends);
    st_matrix *panels = st_arena_take(host, count, sizeof *panels);
    ST_TRY(host->status);

    /* M links any two columns in which one row of A has entries. */
    memset(ends, 0, count * sizeof *ends);
    for (int64_t row = 0; row < a.rows; row++) {
        int64_t first = row, last = row;
        for (int64_t entry = a.starts[row]; entry < a.starts[row + 1]; entry++) {
            first = st_min(first, a.columns[entry]);
            last = st_max(last, a.columns[entry]);
        }
        ends[first / PANEL_ROWS] = st_max(ends[first / PANEL_ROWS], last + 1);
    }

    *factor = (st_cholesky){.count = count, .panels = panels};
    for (int64_t i = 0, end = 0; i < count; i++) {
        const int64_t first = i * PANEL_ROWS, rows = st_min(PANEL_ROWS, a.rows - first);
        end = st_max(end, ends[i]);
        panels[i] = st_doubles(nullptr, rows, end - first);
        const double values = (double)rows * (double)panels[i].columns;
        factor->values += values;
        factor->products += values * (double)(panels[i].columns + rows) / 2;
    }
    return ST_OK;
}

static st_matrix square_of(st_matrix panel) {
    return st_column_block(panel, 0, panel.rows);
}

static st_matrix rest_of(st_matrix panel) {
    return st_column_block(panel, panel.rows, panel.columns);
}

typedef struct {
    const st_backend *backend;
    const st_cholesky *factor;
    double shift;
    double *buffer;      /* on the device, as large as any panel */
    double *host_square; /* on the host */
    bool is_definite;    /* so far */
} elimination;

/* Replaces the upper triangle of a square by the inverse of its factor, and the lower by zeros. */
static st_status invert_square(elimination *job, st_matrix square) {
    const st_heap *heap = job->backend->hardware->heap;
    const int size = (int)square.rows;
    const st_matrix packed = st_doubles(job->buffer, size, size);
    double *values = job->host_square;
    const size_t bytes = sizeof *values * size * size;
    ST_TRY(job->backend->algebra->convert(square, nullptr, nullptr, packed));
    ST_TRY(heap->download(values, packed.values, bytes));
    for (int64_t i = 0; i < size; i++) {
        memset(values + i * size, 0, i * sizeof *values);
        values[i * size + i] += job->shift;
    }
    job->is_definite = LAPACKE_dpotrf_work(LAPACK_COL_MAJOR, 'L', size, values, size) == 0 &&
                       LAPACKE_dtrtri_work(LAPACK_COL_MAJOR, 'L', 'N', size, values, size) == 0;
    ST_TRY(heap->upload(packed.values, values, bytes));
    return job->backend->algebra->convert(packed, nullptr, nullptr, square);
}

/* Completes one panel, and takes its share off the later ones. */
static st_status eliminate(elimination *job, int64_t index) {
    const struct st_algebra_kernels *algebra = job->backend->algebra;
    const st_matrix *panels = job->factor->panels;
    const st_matrix square = square_of(panels[index]), rest = rest_of(panels[index]);
    ST_TRY(invert_square(job, square));
    if (!job->is_definite || rest.columns == 0)
        return ST_OK;
    const st_matrix solved = st_doubles(job->buffer, rest.rows, rest.columns);
    ST_TRY(algebra->multiply(1, st_transposed(square), rest, 0, solved));
    ST_TRY(algebra->convert(solved, nullptr, nullptr, rest));
    for (int64_t first = 0; first < rest.columns; first += PANEL_ROWS) {
        const st_matrix left = st_transposed(st_column_block(solved, first, PANEL_ROWS));
        const st_matrix right = st_column_block(solved, first, rest.columns);
        const st_matrix later = st_row_block(panels[index + 1 + first / PANEL_ROWS], 0, left.rows);
        ST_TRY(algebra->multiply(-1, left, right, 1, st_column_block(later, 0, right.columns)));
    }
    return st_check_interrupt();
}

static st_status try_shift(elimination *job, const st_sparse_pair *pair) {
    const st_cholesky *factor = job->factor;
    for (int64_t i = 0; i < factor->count; i++)
        ST_TRY(job->backend->manifold->sparse_gram(pair->a, pair->transposed, i * PANEL_ROWS,
                                                   factor->panels[i]));
    job->is_definite = true;
    for (int64_t i = 0; i < factor->count && job->is_definite; i++)
        ST_TRY(eliminate(job, i));
    return ST_OK;
}

st_status st_cholesky_factorise(const st_backend *backend, const st_sparse_pair *pair, double norm,
                                st_arena *device, st_cholesky *factor) {
    ST_ARENA(scratch, device->heap);
    ST_ARENA(host, &st_host_heap);
    double *values = st_arena_take(device, (int64_t)factor->values, sizeof *values);
    elimination job = {.backend = backend, .factor = factor, .shift = 8 * DBL_EPSILON * norm};
    job.buffer = st_arena_take(&scratch, pair->a.rows, PANEL_ROWS * sizeof(double));
    job.host_square = st_arena_take(&host, PANEL_ROWS, PANEL_ROWS * sizeof(double));
    ST_TRY(device->status);
    ST_TRY(scratch.status);
    ST_TRY(host.status);
    for (st_matrix *panel = factor->panels; panel < factor->panels + factor->count; panel++) {
        panel->values = values;
        values += panel->rows * panel->columns;
    }
    for (int attempt = 0; attempt < SHIFTS_TRIED; attempt++) {
        ST_TRY(try_shift(&job, pair));
        if (job.is_definite)
            return ST_OK;
        job.shift *= SHIFT_GROWTH;
    }
    return ST_FAIL(ST_INVALID, "the matrix has no Cholesky factor; use solver = 'matrix_free'");
}

st_status st_cholesky_solve(const st_backend *backend, const st_cholesky *factor, st_matrix columns,
                            st_matrix spare) {
    const struct st_algebra_kernels *algebra = backend->algebra;
    for (int64_t i = 0; i < factor->count; i++) { /* U' spare = columns */
        const st_matrix square = square_of(factor->panels[i]), rest = rest_of(factor->panels[i]);
        const int64_t first = i * PANEL_ROWS;
        const st_matrix solved = st_row_block(spare, first, square.rows);
        const st_matrix later = st_row_block(columns, first + square.rows, rest.columns);
        ST_TRY(algebra->multiply(1, st_transposed(square),
                                 st_row_block(columns, first, square.rows), 0, solved));
        ST_TRY(algebra->multiply(-1, st_transposed(rest), solved, 1, later));
    }
    for (int64_t i = factor->count - 1; i >= 0; i--) { /* U columns = spare */
        const st_matrix square = square_of(factor->panels[i]), rest = rest_of(factor->panels[i]);
        const int64_t first = i * PANEL_ROWS;
        const st_matrix unsolved = st_row_block(spare, first, square.rows);
        const st_matrix later = st_row_block(columns, first + square.rows, rest.columns);
        ST_TRY(algebra->multiply(-1, rest, later, 1, unsolved));
        ST_TRY(
            algebra->multiply(1, square, unsolved, 0, st_row_block(columns, first, square.rows)));
    }
    return ST_OK;
}
