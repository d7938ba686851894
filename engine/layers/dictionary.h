/* S2's templates, checked and laid out for the kernels. */
#pragma once

#include "layers/layer.h"

/* The arrays as they were given, each templates x features x size x size. */
typedef struct {
    const st_tensor *activity;
    const st_tensor *disparity, *mask; /* may be nullptr */
} st_template_arrays;

/* On the host, in the layer's memory. It is sparse if there is a mask. */
st_status st_dictionary_new(st_layer *layer, const st_s2_options *options,
                            st_template_arrays arrays, st_dictionary *dictionary);

/* Moves the arrays of a dictionary on the host to copies in `memory`. */
st_status st_dictionary_upload(st_arena *memory, int templates, int features,
                               st_dictionary *dictionary);
