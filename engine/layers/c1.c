/* C1: the maximum of each feature over nearby places and scales. */
#include <math.h>

#include "layers/pooling.h"

typedef struct {
    st_layer base;
    st_c1_options options;
} c1_layer;

static const st_c1_options *options_of(const st_layer *layer) {
    return &((const c1_layer *)layer)->options;
}

/* How many windows are taken of the `places` where one could start. They are centred, so with an
 * odd stride the last is given up if that keeps the others on whole cells. */
static int window_count(int places, int stride) {
    const int count = (places - 1) / stride + 1;
    const bool off_centre = (places - 1) % stride % 2 == 1;
    return off_centre && stride % 2 == 1 && count > 1 ? count - 1 : count;
}

static st_status shape(const st_layer *layer, const st_shape *input, st_shape *output) {
    const st_c1_options *options = options_of(layer);
    if (options->scales > input->levels)
        return ST_FAIL(ST_INVALID,
                       "%s: scales is %d, but its input has %d level%s; use scales <= %d",
                       layer->label, options->scales, input->levels, input->levels > 1 ? "s" : "",
                       input->levels);
    st_shape finest = *input; /* the levels that can start a band of scales */
    finest.levels -= options->scales - 1;
    st_shape places = *output;
    ST_TRY(st_shape_of_windows(layer, &finest, options->size, &places));
    for (int k = 0; k < places.levels; k++) {
        const st_level *level = &places.level[k];
        ST_TRY(st_shape_add_level(output, window_count(level->rows, options->stride),
                                  window_count(level->columns, options->stride),
                                  level->spacing * options->stride, level->source));
    }
    output->has_disparity = input->has_disparity;
    output->is_signed = input->is_signed;
    return ST_OK;
}

/* One side of a level, in base pixels. */
typedef struct {
    int cells;
    double spacing;
} axis;

/* The first cell whose centre is not before `edge`, or the count if there is none. */
static int first_cell_from(axis side, double edge) {
    const double cell = ceil((edge - ST_SLACK) / side.spacing + (side.cells - 1) / 2.0);
    return (int)fmin(fmax(cell, 0), side.cells);
}

/* The cells of `input` that lie in the half-open window of each cell of `output`. */
static void find_members(axis input, axis output, double width, st_span *spans) {
    for (int i = 0; i < output.cells; i++) {
        const double centre = (i - (output.cells - 1) / 2.0) * output.spacing;
        const int first = first_cell_from(input, centre - width / 2);
        spans[i] = (st_span){first, first_cell_from(input, centre + width / 2) - first};
    }
}

static st_status prepare(st_step *step) {
    const st_c1_options *options = options_of(step->layer);
    const st_shape *output = &step->output;
    st_pooling *pooling = st_arena_take(&step->host_memory, 1, sizeof *pooling);
    ST_TRY(step->host_memory.status);
    step->tables = pooling;
    pooling->scales = options->scales;
    int count = 0;
    for (int k = 0; k < output->levels; k++) {
        pooling->first_span[k] = count;
        count += options->scales * (output->level[k].rows + output->level[k].columns);
    }

    ST_ARENA(scratch, &st_host_heap);
    st_span *spans = st_arena_take(&scratch, count, sizeof *spans);
    ST_TRY(scratch.status);
    st_span *next = spans;
    for (int k = 0; k < output->levels; k++) {
        const st_level *level = &output->level[k];
        const st_level *band = &step->input.level[level->source];
        const double width = band->spacing * options->size;
        for (const st_level *from = band; from < band + options->scales; from++) {
            find_members((axis){from->rows, from->spacing}, (axis){level->rows, level->spacing},
                         width, next);
            find_members((axis){from->columns, from->spacing},
                         (axis){level->columns, level->spacing}, width, next + level->rows);
            next += level->rows + level->columns;
        }
    }
    pooling->spans = st_arena_upload(&step->device_memory, spans, count, sizeof *spans);
    return step->device_memory.status;
}

static st_status run_c1(const st_step *step, st_run *run, const st_map *input,
                        const st_map *output) {
    return st_pool(step, run, step->tables, input, output);
}

static const st_layer_class c1_class = {
    .features = ST_KEEPS_FEATURES,
    .shape = shape,
    .prepare = prepare,
    .run = run_c1,
};

st_status st_layer_c1(const char *label, const st_c1_options *options, st_layer **layer) {
    ST_TRY(st_require_within(label, "size", options->size, 1, ST_MAX_SIDE, 10));
    ST_TRY(st_require_within(label, "stride", options->stride, 1, ST_MAX_SIDE, 5));
    ST_TRY(st_require_within(label, "scales", options->scales, 1, ST_MAX_LEVELS, 2));
    ST_TRY(st_layer_new(&c1_class, label, sizeof(c1_layer), layer));
    ((c1_layer *)*layer)->options = *options;
    (*layer)->disparity_use = st_use_for_carry(options->carry);
    return ST_OK;
}
