/* What C2 and Flatten share: a map laid out as a vector. */
#pragma once

#include "layers/layer.h"

/* The first member of both layers' structs. */
typedef struct {
    st_layer base;
    st_readout_options options;
} st_readout_layer;

st_status st_readout_new(const st_layer_class *class, const char *label, size_t bytes,
                         const st_readout_options *options, st_layer **layer);

/* The vector's length, for `cells` of each feature of `input`. */
int64_t st_readout_length(const st_shape *input, int cells);

/* Writes `map` to the run's rows. */
st_status st_read_out(const st_step *step, st_run *run, const st_map *map);
