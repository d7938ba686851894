#include "layers/layer.h"

#include <math.h>
#include <stdatomic.h>
#include <stdio.h>

st_status st_layer_new(const st_layer_class *class, const char *label, size_t bytes,
                       st_layer **layer) {
    st_arena memory = {.heap = &st_host_heap};
    st_layer *made = st_arena_take_zeros(&memory, 1, bytes);
    ST_TRY(memory.status);
    made->class = class;
    snprintf(made->label, sizeof made->label, "%s", label);
    made->memory = memory;
    atomic_init(&made->references, 1);
    *layer = made;
    return ST_OK;
}

st_layer *st_layer_retain(st_layer *layer) {
    layer->references++;
    return layer;
}

void st_layer_free(st_layer *layer) {
    if (!layer || --layer->references > 0)
        return;
    if (layer->class->destroy)
        layer->class->destroy(layer);
    st_arena memory = layer->memory;
    st_arena_free(&memory);
}

st_status st_require_within(const char *label, const char *option, double value, double lowest,
                            double highest, double usual) {
    if (value >= lowest && value <= highest)
        return ST_OK;
    return ST_FAIL(ST_INVALID, "%s: %s must be %s %g, not %g; try %s = %g", label, option,
                   value < lowest ? "at least" : "at most", value < lowest ? lowest : highest,
                   value, option, usual);
}

st_status st_require_above(const char *label, const char *option, double value, double bound,
                           double usual) {
    if (value > bound && isfinite(value))
        return ST_OK;
    return ST_FAIL(ST_INVALID, "%s: %s must be above %g, not %g; try %s = %g", label, option, bound,
                   value, option, usual);
}

float st_float_below(double value) {
    const float nearest = (float)value;
    return nearest > value ? nextafterf(nearest, -INFINITY) : nearest;
}

st_status st_map_new(st_arena *arena, const st_shape *shape, int images, st_map *map) {
    *map = (st_map){.images = images, .all_features = shape->features, .shape = *shape};
    map->activity = st_arena_take(arena, st_map_units(map), sizeof(float));
    return arena->status;
}

st_status st_run_charge(st_run *run, const st_step *step) {
    if (!run->seconds)
        return ST_OK;
    ST_TRY(run->backend->hardware->heap->synchronize());
    const double now = st_clock();
    run->seconds[step->index] += now - run->charged_until;
    run->charged_until = now;
    return ST_OK;
}
