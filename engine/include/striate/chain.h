/* Maps, and chains of layers that turn images into maps or vectors. Part of striate.h. */
#pragma once

enum { ST_MAX_LEVELS = 64, ST_MAX_SIDE = 65535 };

/* All levels share one centre: cell i of n lies at (i - (n - 1) / 2) * spacing. */
typedef struct {
    int32_t rows, columns;
    int32_t first_cell; /* rows * columns, summed over the levels before this one */
    int32_t source;     /* the level of the layer's input that this one was made from */
    double spacing;     /* base pixels between cells */
} st_level;

/* What a layer gives for one image or pair. A map's values are stored by eye, level, feature, row
 * and column, with no gaps. A vector has no levels. */
typedef struct {
    int32_t eyes, features, levels;
    int32_t cells; /* rows * columns, summed over all levels */
    int32_t base_rows, base_columns;
    int64_t length; /* of a vector */
    bool has_disparity;
    bool is_signed; /* made by a layer that gives negative activity */
    st_level level[ST_MAX_LEVELS];
} st_shape;

/* The shape of an image or pair: one level of spacing 1. */
st_status st_shape_of_image(int eyes, int64_t features, int64_t rows, int64_t columns,
                            st_shape *shape);

/* Appends a level to a shape. */
st_status st_shape_add_level(st_shape *shape, int64_t rows, int64_t columns, double spacing,
                             int source);

/* How disparity enters a vector: times `gain`, and times its unit's activity if `weighted`. */
typedef struct {
    double gain;
    bool weighted;
} st_readout_options;

/* A layer never changes once made. Its `label` starts every message about it. */
typedef struct st_layer st_layer;
void st_layer_free(st_layer *layer);

/* Lays a whole map out as one vector. */
st_status st_layer_flatten(const char *label, const st_readout_options *options, st_layer **layer);

/* Map layers in a row, of which the last may give a vector. One thread at a time may use it. */
typedef struct st_chain st_chain;

/* The chain keeps its layers alive. */
st_status st_chain_new(st_layer *const *layers, int count, st_device device, st_chain **chain);
void st_chain_free(st_chain *chain);

/* Adds layers that go on from the chain's last map to a vector. A chain that has branches encodes
 * to their vectors, and makes the map that they share only once. */
st_status st_chain_add_branch(st_chain *chain, st_layer *const *layers, int count);

/* Stands for any pair: its sides are as large as need be, and its features are not yet known. */
st_status st_shape_of_any_pair(st_shape *shape);

/* What the chain gives for an input of this shape. */
st_status st_chain_shape(const st_chain *chain, const st_shape *input, st_shape *output);

/* Runs the chain on one map, whose tensors are eyes x units. `disparity` is NULL for a map that has
 * none, here and in the result; a vector comes back as `result_activity`. Unless `seconds` is NULL,
 * each layer's time is added to its entry. */
st_status st_chain_apply(st_chain *chain, const st_shape *shape, const st_tensor *activity,
                         const st_tensor *disparity, double *seconds, st_shape *result_shape,
                         st_tensor **result_activity, st_tensor **result_disparity);

/* How many values the chain, or all its branches together, give for the first item of a dataset. */
st_status st_chain_length(const st_chain *chain, const st_dataset *data, int64_t *length);

/* The vectors of `count` items from `first` on, as rows on the chain's device: one tensor, or one
 * for each branch. Unless `seconds` is NULL, the time spent in reading, in each layer and then in
 * any branches is added to its entries. */
st_status st_chain_encode(st_chain *chain, const st_dataset *data, int64_t first, int64_t count,
                          double *seconds, st_tensor **rows);

typedef struct {
    int64_t count;
    int size;
    uint64_t seed, stream; /* the stream tells apart the layers that share a seed */
    bool active_only;      /* reject a patch unless a quarter of its positions... */
    double threshold;      /* ...have a feature above this */
} st_sampling;

typedef struct {
    int64_t image;
    int32_t eye, level, row, column;
    double y, x; /* its centre, as shares of the base from the top left */
} st_patch_source;

/* Copies patches from a random image, eye, level and place each. It works in rounds, and is shown
 * the maps of some images in each: all at once by st_sampler_run, or else one by one. */
typedef struct st_sampler st_sampler;

st_status st_sampler_new(const st_sampling *sampling, int64_t images, st_device device,
                         st_sampler **sampler);
void st_sampler_free(st_sampler *sampler);

/* Starts the next round, and tells how many images it needs. 0 means that all is done. */
st_status st_sampler_next_round(st_sampler *sampler, int64_t *count);

/* Shows it the whole round's maps, as a chain on its device makes them. */
st_status st_sampler_run(st_sampler *sampler, st_chain *chain, const st_dataset *data);

/* The number of the image at a position in the round, and a way to show it that image's map. */
int64_t st_sampler_image(const st_sampler *sampler, int64_t position);
st_status st_sampler_show(st_sampler *sampler, int64_t position, const st_shape *shape,
                          const st_tensor *activity, const st_tensor *disparity);

/* Hands over the patches, as count x features x size x size. `sources` (count of them) may be NULL;
 * `*disparity` is NULL if the maps have none. */
st_status st_sampler_take(st_sampler *sampler, st_patch_source *sources, st_tensor **activity,
                          st_tensor **disparity);
