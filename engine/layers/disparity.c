/* D1 and D2: the shift at which the other eye's map of the same feature fits best. */
#include <math.h>

#include "kernels/hmax.h"
#include "layers/layer.h"

constexpr int LARGEST_WINDOW = 1024;

typedef struct {
    st_layer base;
    st_disparity_options options;
} disparity_layer;

static st_status shape([[maybe_unused]] const st_layer *layer, const st_shape *input,
                       st_shape *output) {
    st_shape_copy_levels(input, output);
    output->has_disparity = input->eyes == 2 || input->has_disparity;
    return ST_OK;
}

/* Shifts that take the whole window off the map all score alike, and the smallest would win. So
 * only that one, and its neighbour for the refinement, need be tried. */
static st_span shifts_at(const st_disparity_options *options, const st_level *level) {
    const double low = floor(options->low / level->spacing + ST_SLACK);
    const double high = ceil(options->high / level->spacing - ST_SLACK);
    const double reach = level->columns + options->window + 1;
    const double first = fmax(low, fmin(high, -reach));
    const double last = fmin(high, fmax(low, reach));
    return (st_span){(int32_t)first, (int32_t)(last - first) + 1};
}

static st_status prepare(st_step *step) {
    const st_disparity_options *options = &((const disparity_layer *)step->layer)->options;
    st_matching *matching = st_arena_take(&step->host_memory, 1, sizeof *matching);
    ST_TRY(step->host_memory.status);
    *matching = (st_matching){
        .threshold = st_float_below(options->threshold),
        .window = options->window,
        .rows = options->rows,
    };
    for (int k = 0; k < step->input.levels; k++) {
        matching->shifts[k] = shifts_at(options, &step->input.level[k]);
        matching->most_shifts = (int32_t)st_max(matching->most_shifts, matching->shifts[k].count);
    }
    step->tables = matching;
    return ST_OK;
}

static st_status run_disparity(const st_step *step, st_run *run,
                               [[maybe_unused]] const st_map *input, const st_map *output) {
    return run->backend->hmax->match_dense(output, step->tables);
}

static const st_layer_class disparity_class = {
    .features = ST_KEEPS_FEATURES,
    .only_matches = true,
    .shape = shape,
    .prepare = prepare,
    .run = run_disparity,
};

st_status st_layer_disparity(const char *label, const st_disparity_options *options,
                             st_layer **layer) {
    ST_TRY(st_require_within(label, "threshold", options->threshold, 0, ST_LARGEST_INPUT, 0.02));
    ST_TRY(st_require_within(label, "window", options->window, 0, LARGEST_WINDOW, 4));
    ST_TRY(st_require_within(label, "rows", options->rows, 0, LARGEST_WINDOW, 0));
    ST_TRY(st_require_within(label, "range", options->high, -ST_MAX_SIDE, ST_MAX_SIDE, 10));
    ST_TRY(st_require_within(label, "range", options->low, -ST_MAX_SIDE, ST_MAX_SIDE, 10));
    if (options->low > options->high)
        return ST_FAIL(ST_INVALID,
                       "%s: range has its low (%g) above its high (%g); try range = {%g, %g}",
                       label, options->low, options->high, options->high, options->low);

    ST_TRY(st_layer_new(&disparity_class, label, sizeof(disparity_layer), layer));
    ((disparity_layer *)*layer)->options = *options;
    (*layer)->refuses_negative = true;
    return ST_OK;
}
