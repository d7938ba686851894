/* The geometry of maps. */
#include <inttypes.h>
#include <math.h>

#include "layers/layer.h"

constexpr double FINEST_SPACING = 1e-3;

st_status st_shape_of_image(int eyes, int64_t features, int64_t rows, int64_t columns,
                            st_shape *shape) {
    if (eyes < 1 || eyes > 2 || features < 0 || features > ST_MOST_FEATURES)
        return ST_FAIL(ST_INVALID, "a map cannot have %d eyes of %" PRId64 " features", eyes,
                       features);
    st_shape made = {.eyes = eyes, .features = (int32_t)features};
    ST_TRY(st_shape_add_level(&made, rows, columns, 1, 0));
    made.base_rows = (int32_t)rows;
    made.base_columns = (int32_t)columns;
    *shape = made;
    return ST_OK;
}

st_status st_shape_add_level(st_shape *shape, int64_t rows, int64_t columns, double spacing,
                             int source) {
    if (shape->levels == ST_MAX_LEVELS)
        return ST_FAIL(ST_INVALID, "a map has at most %d levels", ST_MAX_LEVELS);
    if (st_min(rows, columns) < 1 || st_max(rows, columns) > ST_MAX_SIDE)
        return ST_FAIL(ST_INVALID,
                       "a side has from 1 to %d cells, so %" PRId64 " x %" PRId64 " will not do",
                       ST_MAX_SIDE, rows, columns);
    if (shape->cells + rows * columns > INT32_MAX)
        return ST_FAIL(ST_INVALID, "a map has at most %d cells in all its levels", INT32_MAX);
    if (!(spacing >= FINEST_SPACING && isfinite(spacing)))
        return ST_FAIL(ST_INVALID, "a level's spacing must be at least %g, not %g", FINEST_SPACING,
                       spacing);
    shape->level[shape->levels++] = (st_level){
        .rows = (int32_t)rows,
        .columns = (int32_t)columns,
        .first_cell = shape->cells,
        .source = source,
        .spacing = spacing,
    };
    shape->cells += (int32_t)(rows * columns);
    return ST_OK;
}

st_status st_shape_of_windows(const st_layer *layer, const st_shape *input, int size,
                              st_shape *output) {
    const st_level *largest = &input->level[0];
    for (int k = 0; k < input->levels; k++) {
        const st_level *level = &input->level[k];
        const int64_t side = st_min(level->rows, level->columns);
        if (side > st_min(largest->rows, largest->columns))
            largest = level;
        if (side >= size)
            ST_TRY(st_shape_add_level(output, level->rows - size + 1, level->columns - size + 1,
                                      level->spacing, k));
    }
    if (output->levels > 0)
        return ST_OK;
    return ST_FAIL(ST_INVALID,
                   "%s: size %d does not fit the largest level of its input (%d x %d); use size "
                   "<= %d",
                   layer->label, size, largest->rows, largest->columns,
                   (int)st_min(largest->rows, largest->columns));
}

void st_shape_copy_levels(const st_shape *input, st_shape *output) {
    output->levels = input->levels;
    output->cells = input->cells;
    for (int k = 0; k < input->levels; k++) {
        output->level[k] = input->level[k];
        output->level[k].source = k;
    }
}

bool st_shape_equals(const st_shape *a, const st_shape *b) {
    if (a->eyes != b->eyes || a->features != b->features || a->levels != b->levels ||
        a->length != b->length || a->has_disparity != b->has_disparity ||
        a->base_rows != b->base_rows || a->base_columns != b->base_columns)
        return false;
    for (int k = 0; k < a->levels; k++) {
        const st_level *ours = &a->level[k];
        const st_level *theirs = &b->level[k];
        if (ours->rows != theirs->rows || ours->columns != theirs->columns ||
            ours->spacing != theirs->spacing)
            return false;
    }
    return true;
}
