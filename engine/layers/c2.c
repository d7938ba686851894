/* C2: the maximum of each feature over all levels and places, or over those near its origin. */
#include <math.h>

#include "core/tensor.h"
#include "layers/pooling.h"
#include "layers/readout.h"

typedef struct {
    float level, y, x;
} origin;

typedef struct {
    st_readout_layer readout;
    double reach;
    int scales;
    int64_t origin_count; /* 0 if it pools everywhere */
    const origin *origins;
} c2_layer;

static st_status shape(const st_layer *layer, const st_shape *input, st_shape *output) {
    const int64_t origins = ((const c2_layer *)layer)->origin_count;
    if (origins > 0 && input->features > 0 && origins != input->features)
        return ST_FAIL(ST_INVALID,
                       "%s: it has the origins of %d templates, but its input has %d features; "
                       "put it after that S2",
                       layer->label, (int)origins, input->features);
    output->length = st_readout_length(input, 1);
    return ST_OK;
}

/* The cells within `reach` of `place`, both as shares of the base; at the least, the nearest. */
static st_span span_near(double place, double reach, int base, int cells, double spacing) {
    const double centre = (place - 0.5) * base / spacing + (cells - 1) / 2.0;
    const double radius = reach * base / spacing + ST_SLACK;
    const double nearest = fmin(fmax(round(centre), 0), cells - 1);
    const double first = fmin(fmax(ceil(centre - radius), 0), nearest);
    const double last = fmax(fmin(floor(centre + radius), cells - 1), nearest);
    return (st_span){(int32_t)first, (int32_t)(last - first) + 1};
}

/* A map that lacks the origin's level has its last one stand in. */
static void find_regions(const c2_layer *self, const st_shape *map, origin from,
                         st_region *regions) {
    const double home = fmin(from.level, map->levels) - 1;
    for (int k = 0; k < map->levels; k++) {
        if (fabs(k - home) > self->scales)
            continue;
        const st_level *level = &map->level[k];
        regions[k] = (st_region){
            span_near(from.y, self->reach, map->base_rows, level->rows, level->spacing),
            span_near(from.x, self->reach, map->base_columns, level->columns, level->spacing),
        };
    }
}

static st_status prepare(st_step *step) {
    const c2_layer *self = (const c2_layer *)step->layer;
    if (self->origin_count == 0)
        return ST_OK;
    const int levels = step->input.levels;
    ST_ARENA(scratch, &st_host_heap);
    st_region *regions =
        st_arena_take_zeros(&scratch, self->origin_count * levels, sizeof *regions);
    ST_TRY(scratch.status);
    for (int64_t i = 0; i < self->origin_count; i++)
        find_regions(self, &step->input, self->origins[i], regions + i * levels);
    step->regions = st_arena_upload(&step->device_memory, regions, self->origin_count * levels,
                                    sizeof *regions);
    step->tables = step->regions;
    return step->device_memory.status;
}

/* Pools to a map of one cell, and lays that out. */
static st_status run_c2(const st_step *step, st_run *run, const st_map *input,
                        [[maybe_unused]] const st_map *output) {
    st_shape one_cell;
    st_map peaks;
    ST_TRY(st_shape_of_image(input->shape.eyes, input->shape.features, 1, 1, &one_cell));
    ST_TRY(st_map_new(run->scratch, &one_cell, input->images, &peaks));
    peaks.first_feature = input->first_feature;
    peaks.all_features = input->all_features;
    if (step->input.has_disparity)
        peaks.disparity = st_arena_take(run->scratch, st_map_units(&peaks), sizeof(float));
    ST_TRY(run->scratch->status);
    ST_TRY(st_pool(step, run, nullptr, input, &peaks));
    return st_read_out(step, run, &peaks);
}

static const st_layer_class c2_class = {
    .features = ST_KEEPS_FEATURES,
    .keeps_only_peaks = true,
    .shape = shape,
    .prepare = prepare,
    .run = run_c2,
};

static st_status take_origins(c2_layer *self, const st_tensor *given) {
    st_layer *layer = &self->readout.base;
    if (given->dims != 2 || given->shape[0] < 1 || given->shape[1] != 3)
        return ST_FAIL(ST_INVALID, "%s: origins must be templates x 3, not %s", layer->label,
                       st_tensor_describe(given).text);
    origin *origins = st_arena_take(&layer->memory, given->shape[0], sizeof *origins);
    ST_TRY(layer->memory.status);
    ST_TRY(st_tensor_read(given, &origins->level));
    for (const origin *from = origins; from < origins + given->shape[0]; from++) {
        const bool is_level = from->level >= 1 && from->level == floorf(from->level);
        if (!(is_level && fabsf(from->y - 0.5F) <= 0.5F && fabsf(from->x - 0.5F) <= 0.5F))
            return ST_FAIL(ST_INVALID,
                           "%s: origin %d must be a level from 1 on, and y and x from 0 to 1",
                           layer->label, (int)(from - origins) + 1);
    }
    self->origins = origins;
    self->origin_count = given->shape[0];
    return ST_OK;
}

st_status st_layer_c2(const char *label, const st_c2_options *options, const st_tensor *origins,
                      st_layer **layer) {
    ST_TRY(st_require_within(label, "reach", options->reach, 0, 1, 0.0575));
    ST_TRY(st_require_within(label, "scales", options->scales, 0, ST_MAX_LEVELS, 1));
    ST_LAYER(made);
    ST_TRY(st_readout_new(&c2_class, label, sizeof(c2_layer), &options->readout, &made));
    made->disparity_use = st_use_for_carry(options->carry);
    c2_layer *self = (c2_layer *)made;
    self->reach = options->reach;
    self->scales = options->scales;
    if (origins)
        ST_TRY(take_origins(self, origins));
    *layer = st_layer_retain(made);
    return ST_OK;
}
