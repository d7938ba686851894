/* The map layers of the perceptual manifold model. Part of striate.h. */
#pragma once

/* Responds |w . x| to every patch x, or w . x if it does not `rectify`. `weights` is filters x
 * features x size x size, on any device, and is copied. Without them the layer knows only its
 * shape, and refuses to run. */
st_status st_layer_ica(const char *label, int filters, int size, bool rectify,
                       const st_tensor *weights, st_layer **layer);

/* A way to cut a level into rows x columns regions. */
typedef struct {
    int32_t rows, columns;
} st_grid;

/* Each feature's share of the activity in each region of `count` grids. */
st_status st_layer_population(const char *label, const st_grid *grids, int count, st_layer **layer);

/* Takes out the local mean, and divides by `least_contrast` plus the local deviation. */
st_status st_layer_contrast(const char *label, double sigma, double least_contrast,
                            st_layer **layer);
