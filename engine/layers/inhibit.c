/* Inhibit: at each place, the strong features silence the weak. */
#include "kernels/hmax.h"
#include "layers/layer.h"

typedef struct {
    st_layer base;
    float level;
} inhibit_layer;

static st_status shape(const st_layer *layer, const st_shape *input, st_shape *output) {
    output->has_disparity = input->has_disparity;
    output->is_signed = input->is_signed;
    return st_shape_of_windows(layer, input, 1, output);
}

static st_status inhibit(const st_step *step, st_run *run, const st_map *input,
                         const st_map *output) {
    return run->backend->hmax->inhibit(input, ((const inhibit_layer *)step->layer)->level, output);
}

static const st_layer_class inhibit_class = {.shape = shape, .run = inhibit};

st_status st_layer_inhibit(const char *label, double level, st_layer **layer) {
    ST_TRY(st_require_within(label, "level", level, 0, 1, 0.5));
    ST_TRY(st_layer_new(&inhibit_class, label, sizeof(inhibit_layer), layer));
    ((inhibit_layer *)*layer)->level = (float)level;
    (*layer)->disparity_use = ST_CARRIES_ALL;
    return ST_OK;
}
