#include "layers/readout.h"

st_status st_readout_new(const st_layer_class *class, const char *label, size_t bytes,
                         const st_readout_options *options, st_layer **layer) {
    ST_TRY(st_require_within(label, "gain", options->gain, -ST_LARGEST_INPUT, ST_LARGEST_INPUT, 1));
    ST_TRY(st_layer_new(class, label, bytes, layer));
    ((st_readout_layer *)*layer)->options = *options;
    return ST_OK;
}

int64_t st_readout_length(const st_shape *input, int cells) {
    return (int64_t)input->eyes * input->features * cells * (input->has_disparity ? 2 : 1);
}

st_status st_read_out(const st_step *step, st_run *run, const st_map *map) {
    const st_readout_options *options = &((const st_readout_layer *)step->layer)->options;
    return run->backend->map->flatten(map, (float)options->gain, options->weighted, run->rows);
}
