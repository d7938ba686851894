/* Pyramid: the image resized to a base, and ever smaller copies of that base. */
#include <math.h>

#include "layers/layer.h"
#include "layers/resampling.h"

typedef struct {
    st_layer base;
    st_pyramid_options options;
} pyramid_layer;

typedef struct {
    st_shape base;
    bool resizes; /* the base differs from the image */
    st_resampling to_base, to_levels;
} pyramid_tables;

static const st_pyramid_options *options_of(const st_layer *layer) {
    return &((const pyramid_layer *)layer)->options;
}

/* With the base's parity, so that the cells of all levels share its centre. */
static int64_t level_side(int64_t base, double spacing) {
    const int64_t side = (int64_t)((double)base / spacing + ST_SLACK);
    return side - (base - side) % 2;
}

static st_status add_levels(const st_layer *layer, int64_t rows, int64_t columns,
                            st_shape *output) {
    const st_pyramid_options *options = options_of(layer);
    for (int k = 0; k < options->levels; k++) {
        const double spacing = pow(options->step, k);
        const int64_t level_rows = level_side(rows, spacing);
        const int64_t level_columns = level_side(columns, spacing);
        if (st_min(level_rows, level_columns) < 1)
            break;
        if (st_shape_add_level(output, level_rows, level_columns, spacing, 0) != ST_OK)
            return ST_FAIL(ST_INVALID, "%s: %s", layer->label, st_error());
    }
    output->base_rows = (int32_t)rows;
    output->base_columns = (int32_t)columns;
    return ST_OK;
}

static st_status shape(const st_layer *layer, const st_shape *input, st_shape *output) {
    const st_pyramid_options *options = options_of(layer);
    if (input->levels != 1 || input->level[0].spacing != 1 || input->has_disparity)
        return ST_FAIL(ST_INVALID,
                       "%s: its input must be like an image, with one level of spacing 1 and no "
                       "disparity; move it before the layer that changes that",
                       layer->label);
    output->is_signed = input->is_signed;
    if (options->rows > 0)
        return add_levels(layer, options->rows, options->columns, output);

    const int rows = input->level[0].rows;
    const int columns = input->level[0].columns;
    const double shorter = (double)st_min(rows, columns);
    const double size = options->size > 0 ? options->size : shorter;
    return add_levels(layer, llround(rows * size / shorter), llround(columns * size / shorter),
                      output);
}

static st_status shape_at_size(const st_layer *layer, int size, st_shape *output) {
    return add_levels(layer, size, size, output);
}

static st_axis_filter filter_for(const st_layer *layer, double step) {
    return options_of(layer)->cubic ? st_cubic_filter(step) : st_linear_filter(step);
}

static st_status prepare(st_step *step) {
    const st_level *image = &step->input.level[0];
    const st_shape *output = &step->output;
    pyramid_tables *tables = st_arena_take(&step->host_memory, 1, sizeof *tables);
    ST_TRY(step->host_memory.status);
    step->tables = tables;

    ST_TRY(st_shape_of_image(output->eyes, output->features, output->base_rows,
                             output->base_columns, &tables->base));
    tables->resizes = image->rows != output->base_rows || image->columns != output->base_columns;
    st_axis_filter filters[2 * ST_MAX_LEVELS];
    if (tables->resizes) {
        filters[0] = filter_for(step->layer, (double)image->rows / output->base_rows);
        filters[1] = filter_for(step->layer, (double)image->columns / output->base_columns);
        ST_TRY(st_resampling_new(&step->input, &tables->base, filters, &step->device_memory,
                                 &tables->to_base));
    }
    for (int i = 0; i < 2 * output->levels; i++)
        filters[i] = filter_for(step->layer, output->level[i / 2].spacing);
    return st_resampling_new(&tables->base, output, filters, &step->device_memory,
                             &tables->to_levels);
}

static st_status run_pyramid(const st_step *step, st_run *run, const st_map *input,
                             const st_map *output) {
    const pyramid_tables *tables = step->tables;
    const struct st_map_kernels *kernels = run->backend->map;
    if (!tables->resizes)
        return kernels->resample(input, &tables->to_levels, output);
    if (output->shape.levels == 1)
        return kernels->resample(input, &tables->to_base, output);
    st_map base;
    ST_TRY(st_map_new(run->scratch, &tables->base, input->images, &base));
    ST_TRY(kernels->resample(input, &tables->to_base, &base));
    return kernels->resample(&base, &tables->to_levels, output);
}

static const st_layer_class resizing_class = {
    .shape = shape,
    .shape_at_size = shape_at_size,
    .prepare = prepare,
    .run = run_pyramid,
};

static const st_layer_class plain_class = {.shape = shape, .prepare = prepare, .run = run_pyramid};

st_status st_layer_pyramid(const char *label, const st_pyramid_options *options, st_layer **layer) {
    ST_TRY(st_require_within(label, "size", options->size, 0, ST_MAX_SIDE, 256));
    if (options->rows != 0 || options->columns != 0) {
        ST_TRY(st_require_within(label, "size", options->rows, 1, ST_MAX_SIDE, 256));
        ST_TRY(st_require_within(label, "size", options->columns, 1, ST_MAX_SIDE, 256));
    }
    ST_TRY(st_require_within(label, "levels", options->levels, 1, ST_MAX_LEVELS, 10));
    ST_TRY(st_require_above(label, "step", options->step, 1, pow(2, 0.25)));

    const bool resizes = options->size > 0 || options->rows > 0;
    ST_TRY(st_layer_new(resizes ? &resizing_class : &plain_class, label, sizeof(pyramid_layer),
                        layer));
    ((pyramid_layer *)*layer)->options = *options;
    (*layer)->refuses_negative = options->cubic;
    (*layer)->sign_advice = "use kernel = 'linear'";
    return ST_OK;
}
