/* Flatten: every unit of a map, as one vector. */
#include "layers/readout.h"

static st_status shape([[maybe_unused]] const st_layer *layer, const st_shape *input,
                       st_shape *output) {
    output->length = st_readout_length(input, input->cells);
    return ST_OK;
}

static st_status run_flatten(const st_step *step, st_run *run, const st_map *input,
                             [[maybe_unused]] const st_map *output) {
    return st_read_out(step, run, input);
}

static const st_layer_class flatten_class = {
    .features = ST_KEEPS_FEATURES,
    .keeps_places = true,
    .shape = shape,
    .run = run_flatten,
};

st_status st_layer_flatten(const char *label, const st_readout_options *options, st_layer **layer) {
    ST_TRY(st_readout_new(&flatten_class, label, sizeof(st_readout_layer), options, layer));
    (*layer)->disparity_use = ST_READS_ALL;
    return ST_OK;
}
