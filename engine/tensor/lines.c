/* Operations along one dimension: reducing, sorting and picking. */
#include <inttypes.h>

#include "core/tensor.h"
#include "kernels/algebra.h"
#include "kernels/reduction.h"
#include "kernels/tensor.h"

/* Beyond this, a float cannot hold every place. */
constexpr int MOST_PLACES = 1 << 24;

/* The lines along `dim`, whose values `owner` keeps alive. */
static st_status lines_along(const st_tensor *tensor, int dim, st_tensor **owner, st_lines *lines) {
    ST_TRY(st_tensor_check_dim(tensor, dim));
    ST_TRY(st_tensor_contiguous(tensor, st_tensor_device(tensor), owner));
    *lines = (st_lines){(*owner)->data, .outer = 1, .length = tensor->shape[dim], .inner = 1};
    for (int earlier = 0; earlier < dim; earlier++)
        lines->outer *= tensor->shape[earlier];
    for (int later = dim + 1; later < tensor->dims; later++)
        lines->inner *= tensor->shape[later];
    return ST_OK;
}

/* A tensor like `model`, but with lines of another length. */
static st_status new_with_length(const st_tensor *model, int dim, int64_t length,
                                 st_tensor **result) {
    st_tensor layout = *model;
    layout.shape[dim] = length;
    return st_tensor_new(st_tensor_device(model), layout.dims, layout.shape, result);
}

static st_status check_places(st_lines lines) {
    if (lines.length > MOST_PLACES)
        return ST_FAIL(ST_INVALID,
                       "a tensor holds indices up to %d exactly, but this dimension has %" PRId64
                       " values; narrow it",
                       MOST_PLACES, lines.length);
    return ST_OK;
}

static st_status check_reduction(st_reduction reduction, int64_t length) {
    if ((unsigned)reduction > ST_REDUCE_ARGMAX)
        return ST_FAIL(ST_INVALID, "there is no reduction number %d", reduction);
    if (st_measures_spread(reduction) && length < 2)
        return ST_FAIL(ST_INVALID, "a variance takes at least 2 values, not %" PRId64, length);
    if (st_seeks_extreme(reduction) && length == 0)
        return ST_FAIL(ST_INVALID, "there are no values to take the %s of",
                       st_seeks_least(reduction) ? "least" : "greatest");
    if (reduction == ST_REDUCE_MEAN && length == 0)
        return ST_FAIL(ST_INVALID, "there are no values to take the mean of");
    return ST_OK;
}

static st_status reduce_lines(const st_backend *backend, st_reduction reduction, st_lines lines,
                              double *results) {
    if (!st_measures_spread(reduction))
        return backend->tensor->reduce(reduction, lines, nullptr, results);
    ST_ARENA(scratch, backend->hardware->heap);
    double *means = st_arena_take(&scratch, lines.outer * lines.inner, sizeof *means);
    ST_TRY(scratch.status);
    ST_TRY(backend->tensor->reduce(ST_REDUCE_MEAN, lines, nullptr, means));
    return backend->tensor->reduce(reduction, lines, means, results);
}

static st_status reduce_into(st_reduction reduction, st_lines lines, st_tensor *target) {
    const int64_t count = st_tensor_count(target);
    if (count == 0 || lines.length == 0)
        return st_tensor_fill(target, 0);
    ST_ARENA(scratch, target->backend->hardware->heap);
    double *results = st_arena_take(&scratch, count, sizeof *results);
    ST_TRY(scratch.status);
    ST_TRY(reduce_lines(target->backend, reduction, lines, results));
    return target->backend->algebra->convert(st_doubles(results, 1, count), nullptr, nullptr,
                                             st_floats(target->data, 1, count));
}

st_status st_tensor_reduce(st_reduction reduction, const st_tensor *tensor, int dim,
                           st_tensor **result) {
    ST_TENSOR(source);
    st_lines lines;
    ST_TRY(lines_along(tensor, dim, &source, &lines));
    ST_TRY(check_reduction(reduction, lines.length));
    if (st_seeks_place(reduction))
        ST_TRY(check_places(lines));
    ST_TENSOR(reduced);
    ST_TRY(new_with_length(tensor, dim, 1, &reduced));
    ST_TRY(reduce_into(reduction, lines, reduced));
    return st_tensor_select(reduced, dim, 0, result);
}

st_status st_tensor_reduce_all(st_reduction reduction, const st_tensor *tensor, double *result) {
    const int64_t count = st_tensor_count(tensor);
    ST_TRY(check_reduction(reduction, count));
    if (count == 0) {
        *result = 0;
        return ST_OK;
    }
    ST_TENSOR(source);
    ST_TRY(st_tensor_contiguous(tensor, st_tensor_device(tensor), &source));
    ST_ARENA(scratch, tensor->backend->hardware->heap);
    double *reduced = st_arena_take(&scratch, 1, sizeof *reduced);
    ST_TRY(scratch.status);
    const st_lines line = {source->data, .outer = 1, .length = count, .inner = 1};
    ST_TRY(reduce_lines(tensor->backend, reduction, line, reduced));
    return scratch.heap->download(result, reduced, sizeof *result);
}

st_status st_tensor_sort(const st_tensor *tensor, int dim, int64_t count, bool descending,
                         st_tensor **values, st_tensor **places) {
    ST_TENSOR(source);
    st_lines lines;
    ST_TRY(lines_along(tensor, dim, &source, &lines));
    ST_TRY(check_places(lines));
    if (count > lines.length)
        return ST_FAIL(ST_INVALID, "cannot take %" PRId64 " values along dimension %d of %s", count,
                       dim + 1, st_tensor_describe(tensor).text);
    ST_TENSOR(sorted);
    ST_TENSOR(origins);
    ST_TRY(new_with_length(tensor, dim, count, &sorted));
    ST_TRY(new_with_length(tensor, dim, count, &origins));
    if (st_tensor_count(sorted) > 0)
        ST_TRY(
            tensor->backend->tensor->sort(lines, count, descending, sorted->data, origins->data));
    *values = st_tensor_move(&sorted);
    *places = st_tensor_move(&origins);
    return ST_OK;
}

st_status st_tensor_index(const st_tensor *tensor, int dim, const int64_t *indices, int64_t count,
                          st_tensor **result) {
    ST_TENSOR(source);
    st_lines lines;
    ST_TRY(lines_along(tensor, dim, &source, &lines));
    for (int64_t i = 0; i < count; i++)
        if (indices[i] < 0 || indices[i] >= lines.length)
            return ST_FAIL(ST_INVALID, "dimension %d of a tensor of %s has no index %.0f", dim + 1,
                           st_tensor_describe(tensor).text, (double)indices[i] + 1);
    ST_TENSOR(picked);
    ST_TRY(new_with_length(tensor, dim, count, &picked));
    if (st_tensor_count(picked) > 0) {
        ST_ARENA(scratch, tensor->backend->hardware->heap);
        const int64_t *places = st_arena_upload(&scratch, indices, count, sizeof *indices);
        ST_TRY(scratch.status);
        ST_TRY(tensor->backend->tensor->gather(lines, places, count, picked->data));
    }
    *result = st_tensor_move(&picked);
    return ST_OK;
}
