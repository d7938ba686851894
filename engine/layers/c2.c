/* C2: the maximum of each feature over all levels and places. */
#include "layers/pooling.h"
#include "layers/readout.h"

static st_status shape(const st_layer *layer, const st_shape *input, st_shape *output) {
    (void)layer;
    output->length = st_readout_length(input, 1);
    return ST_OK;
}

/* Pools to a map of one cell, and lays that out. */
static st_status run_c2(const st_step *step, st_run *run, const st_map *input,
                        const st_map *output) {
    (void)output;
    st_shape one_cell;
    st_map peaks;
    ST_TRY(st_shape_of_image(input->shape.eyes, input->shape.features, 1, 1, &one_cell));
    ST_TRY(st_map_new(run->scratch, &one_cell, input->images, &peaks));
    peaks.first_feature = input->first_feature;
    peaks.all_features = input->all_features;
    if (step->input.has_disparity)
        peaks.disparity = st_arena_take(run->scratch, st_map_units(&peaks), sizeof(float));
    ST_TRY(run->scratch->status);
    ST_TRY(st_pool(step, run, NULL, input, &peaks));
    return st_read_out(step, run, &peaks);
}

static const st_layer_class c2_class = {
    .features = ST_KEEPS_FEATURES,
    .shape = shape,
    .run = run_c2,
};

st_status st_layer_c2(const char *label, st_carry carry, const st_readout_options *options,
                      st_layer **layer) {
    ST_TRY(st_readout_new(&c2_class, label, options, layer));
    (*layer)->disparity_use = st_use_for_carry(carry);
    return ST_OK;
}
