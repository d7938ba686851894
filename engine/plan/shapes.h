/* The shapes along a chain, found before any work is done. */
#pragma once

#include "layers/layer.h"

typedef struct {
    st_layer **layer;
    int count;
} st_layers;

/* What one layer gives for an input. */
st_status st_layer_shape(const st_layer *layer, const st_shape *input, st_shape *output);

/* What the last layer gives. If the image is too small, the message says what size would do. */
st_status st_layers_shape(st_layers layers, const st_shape *input, st_shape *output);
