#include "learn/moments.h"

#include <inttypes.h>
#include <math.h>

#include "core/progress.h"
#include "kernels/map.h"

/* The least that a block is long, so that the cost of a product is in its arithmetic. */
constexpr int SHORTEST_BLOCK = 512;
/* The most products that are summed in single precision. */
constexpr int LONGEST_SINGLE_SUM = 16384;
constexpr int MIRROR_TILE = 32;

st_matrix st_arena_matrix(st_arena *arena, st_precision precision, int64_t rows, int64_t columns) {
    const void *values = st_arena_take(arena, rows, columns * st_precision_size(precision));
    return st_dense(values, precision, rows, columns);
}

static st_status refuse_value(const st_heap *heap, st_matrix rows, int64_t row, int64_t column,
                              float lowest) {
    float value;
    ST_TRY(heap->download(&value, (float *)rows.values + row * rows.pitch + column, sizeof value));
    if (isnan(value))
        st_set_error("NaN; every value must be finite");
    else if (isinf(value))
        st_set_error("infinite; every value must be finite");
    else if (fabsf(value) > ST_LARGEST_INPUT)
        st_set_error("%g; scale the values to within %g", value, ST_LARGEST_INPUT);
    else
        st_set_error("%g; every value must be %g or more", value, lowest);
    return ST_FAIL(ST_INVALID, "row %" PRId64 ", column %" PRId64 " is %s", row + 1, column + 1,
                   st_error());
}

st_status st_check_rows(const st_backend *backend, st_matrix rows, float lowest) {
    const st_heap *heap = backend->hardware->heap;
    ST_ARENA(device, heap);
    ST_ARENA(host, &st_host_heap);
    int64_t *found = st_arena_take(&device, rows.rows, sizeof *found);
    int64_t *firsts = st_arena_take(&host, rows.rows, sizeof *firsts);
    ST_TRY(device.status);
    ST_TRY(host.status);
    ST_TRY(backend->algebra->find_outside(rows, fmaxf(lowest, -ST_LARGEST_INPUT), ST_LARGEST_INPUT,
                                          found));
    ST_TRY(heap->download(firsts, found, rows.rows * sizeof *firsts));
    for (int64_t row = 0; row < rows.rows; row++)
        if (firsts[row] >= 0)
            return refuse_value(heap, rows, row, firsts[row], lowest);
    return ST_OK;
}

st_status st_checked_rows(const st_tensor *tensor, st_tensor **rows) {
    if (tensor->dims != 2)
        return ST_FAIL(ST_INVALID, "the rows must be an N x D tensor, but this one has %d %s",
                       tensor->dims, tensor->dims == 1 ? "dimension" : "dimensions");
    if (st_tensor_count(tensor) == 0)
        return ST_FAIL(ST_INVALID, "the rows are empty (%" PRId64 " x %" PRId64 ")",
                       tensor->shape[0], tensor->shape[1]);
    ST_TENSOR(dense);
    ST_TRY(st_tensor_contiguous(tensor, st_tensor_device(tensor), &dense));
    ST_TRY(st_check_rows(dense->backend, st_matrix_of(dense), -INFINITY));
    *rows = st_tensor_move(&dense);
    return ST_OK;
}

st_status st_centre(const st_backend *backend, st_matrix rows, st_arena *arena,
                    st_centred *centred) {
    double *means = st_arena_take(arena, rows.columns, sizeof *means);
    ST_TRY(arena->status);
    ST_TRY(backend->algebra->column_means(rows, nullptr, means));
    *centred = (st_centred){backend, rows, means};
    return ST_OK;
}

/* How many of `length` rows or columns to take at once, if each has `breadth` values. */
static int64_t block_length(const st_centred *centred, int64_t length, int64_t breadth) {
    const int64_t values = (int64_t)(centred->backend->hardware->slab_bytes / sizeof(float));
    return st_min(length, st_round_up(st_parts(values, breadth), SHORTEST_BLOCK));
}

/* Centres as much as fits in `buffer`, from a row and a column on. */
static st_status centre_block(const st_centred *centred, int64_t row, int64_t column,
                              st_matrix buffer, st_matrix *block) {
    const st_matrix source =
        st_column_block(st_row_block(centred->rows, row, buffer.rows), column, buffer.columns);
    *block = st_dense(buffer.values, buffer.precision, source.rows, source.columns);
    const double *means = centred->means ? centred->means + column : nullptr;
    ST_TRY(st_check_interrupt());
    return centred->backend->algebra->convert(source, means, nullptr, *block);
}

static void mirror_lower_triangle(double *matrix, int64_t size) {
    for (int64_t left = 0; left < size; left += MIRROR_TILE)
        for (int64_t i = left; i < size; i++)
            for (int64_t j = left; j < st_min(left + MIRROR_TILE, i); j++)
                matrix[j * size + i] = matrix[i * size + j];
}

/* The sum over blocks B of B B', which are blocks of columns, or of rows and then transposed. */
static st_status sum_products(const st_centred *centred, bool by_rows, st_precision precision,
                              double *result) {
    const struct st_algebra_kernels *algebra = centred->backend->algebra;
    const st_matrix whole = by_rows ? st_transposed(centred->rows) : centred->rows;
    const int64_t longest = precision == ST_SINGLE ? LONGEST_SINGLE_SUM : whole.columns;
    const int64_t size = whole.rows;
    const int64_t step = block_length(centred, st_min(whole.columns, longest), size);
    ST_ARENA(device, centred->backend->hardware->heap);
    const st_matrix buffer =
        st_arena_matrix(&device, precision, by_rows ? step : size, by_rows ? size : step);
    const st_matrix total = st_arena_matrix(&device, ST_DOUBLE, size, size);
    const st_matrix part =
        precision == ST_DOUBLE ? total : st_arena_matrix(&device, ST_SINGLE, size, size);
    ST_TRY(device.status);

    /* An empty product clears a whole matrix; the others may set only its lower triangle. */
    ST_TRY(algebra->multiply(0, st_column_block(total, 0, 0), st_row_block(total, 0, 0), 0, total));
    ST_TRY(algebra->multiply(0, st_column_block(part, 0, 0), st_row_block(part, 0, 0), 0, part));
    ST_PROGRESS(progress, "multiplying", by_rows ? "rows" : "columns", whole.columns, false);
    for (int64_t first = 0; first < whole.columns; first += step) {
        st_matrix block;
        ST_TRY(centre_block(centred, by_rows ? first : 0, by_rows ? 0 : first, buffer, &block));
        const st_matrix factor = by_rows ? st_transposed(block) : block;
        ST_TRY(algebra->self_product(1, factor, precision == ST_DOUBLE ? 1 : 0, part));
        if (precision == ST_SINGLE)
            ST_TRY(algebra->accumulate(part.values, size * size, total.values));
        st_progress_advance(progress, factor.columns);
    }
    ST_TRY(device.heap->download(result, total.values, size * size * sizeof *result));
    mirror_lower_triangle(result, size);
    return ST_OK;
}

st_status st_scatter_matrix(const st_centred *centred, st_precision precision, double *scatter) {
    return sum_products(centred, true, precision, scatter);
}

st_status st_gram_matrix(const st_centred *centred, st_precision precision, double *gram) {
    return sum_products(centred, false, precision, gram);
}

st_status st_project_rows(const st_centred *centred, st_matrix weights, st_matrix result) {
    const struct st_algebra_kernels *algebra = centred->backend->algebra;
    const st_matrix rows = centred->rows;
    const int64_t width = block_length(centred, rows.columns, st_min(rows.rows, SHORTEST_BLOCK));
    const int64_t height = block_length(centred, rows.rows, width);
    const bool converting = weights.precision != result.precision;
    ST_ARENA(device, centred->backend->hardware->heap);
    const st_matrix buffer = st_arena_matrix(&device, result.precision, height, width);
    const st_matrix converted =
        st_arena_matrix(&device, result.precision, converting ? weights.rows : 0, width);
    ST_TRY(device.status);
    for (int64_t column = 0; column < rows.columns; column += width) {
        const st_matrix given = st_column_block(weights, column, width);
        const st_matrix factor = converting ? st_column_block(converted, 0, given.columns) : given;
        if (converting)
            ST_TRY(algebra->convert(given, nullptr, nullptr, factor));
        for (int64_t row = 0; row < rows.rows; row += height) {
            st_matrix block;
            ST_TRY(centre_block(centred, row, column, buffer, &block));
            ST_TRY(algebra->multiply(1, block, st_transposed(factor), column ? 1 : 0,
                                     st_row_block(result, row, height)));
        }
    }
    return ST_OK;
}

st_status st_combine_rows(const st_centred *centred, st_matrix weights, st_matrix result) {
    const struct st_algebra_kernels *algebra = centred->backend->algebra;
    const st_matrix rows = centred->rows;
    const int64_t width = block_length(centred, rows.columns, rows.rows);
    ST_ARENA(device, centred->backend->hardware->heap);
    const st_matrix buffer = st_arena_matrix(&device, weights.precision, rows.rows, width);
    const st_matrix products = st_arena_matrix(&device, weights.precision, weights.rows, width);
    ST_TRY(device.status);
    for (int64_t column = 0; column < rows.columns; column += width) {
        st_matrix block;
        ST_TRY(centre_block(centred, 0, column, buffer, &block));
        const st_matrix product = st_column_block(products, 0, block.columns);
        ST_TRY(algebra->multiply(1, weights, block, 0, product));
        ST_TRY(algebra->convert(product, nullptr, nullptr, st_column_block(result, column, width)));
    }
    return ST_OK;
}
