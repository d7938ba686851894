/* What a layer tells the planner. A layer's file holds its geometry, checks and tables, for no
 * device in particular; the arithmetic is in the kernels that it calls. */
#pragma once

#include "kernels/hmax.h"

/* Keeps a boundary that is exact on paper from depending on rounding. */
constexpr double ST_SLACK = 1e-6;

constexpr int ST_MOST_FEATURES = 1 << 20;

typedef struct st_step st_step;

/* One batch on its way through a plan. */
typedef struct {
    const st_backend *backend;
    st_arena *scratch; /* on the device; lasts until the batch, or the slab, is done */
    st_rows rows;      /* where a layer that gives vectors puts them */
    double *seconds;   /* by layer, or nullptr unless profiling */
    double charged_until;
} st_run;

/* How a layer treats features, which decides whether it can work on a slab of them. */
typedef enum {
    ST_MIXES_FEATURES, /* needs them all at once */
    ST_KEEPS_FEATURES, /* output feature i depends on input feature i alone */
    ST_MAKES_FEATURES, /* needs all of its input, but can give any slab of its output */
} st_feature_use;

/* How much of its input's disparity a layer reads. */
typedef enum {
    ST_READS_NONE,
    ST_READS_ALL,
    ST_CARRIES_ALL,     /* only to give disparity of its own */
    ST_CARRIES_WINNERS, /* the same, and only that of the units that win its pooling */
} st_disparity_use;

typedef struct {
    st_feature_use features;
    bool only_matches;     /* passes its activity on, and adds disparity if there are two eyes */
    bool keeps_places;     /* gives a vector in which each value stands for one place */
    bool keeps_only_peaks; /* of each feature's activity, reads only the largest */

    /* Fills in `output`, which arrives with the input's eyes, features and base but with no levels,
     * disparity or sign. The input's `features` is 0 when a chain is checked with no image. */
    st_status (*shape)(const st_layer *layer, const st_shape *input, st_shape *output);

    /* Only for a layer that resizes its input: `shape`, had it been told to make a square. */
    st_status (*shape_at_size)(const st_layer *layer, int size, st_shape *output);

    /* Optional. Builds the step's tables, once for each size of image. */
    st_status (*prepare)(st_step *step);

    /* Fills `output`, whose memory is ready, or else `run->rows`. */
    st_status (*run)(const st_step *step, st_run *run, const st_map *input, const st_map *output);

    /* Optional. Completes `run->rows` after the last slab. */
    st_status (*finish)(const st_step *step, st_run *run, int images);

    /* Optional. Whether `run` can also do the work of the next layer, so that the map between the
     * two need never be stored. */
    bool (*can_fuse)(const st_step *step, const st_step *next);

    /* Optional. Frees what the layer holds outside its arena. */
    void (*destroy)(st_layer *layer);
} st_layer_class;

/* The first member of every layer's own struct. */
struct st_layer {
    const st_layer_class *class;
    char label[128];
    st_disparity_use disparity_use;
    bool refuses_negative;
    const char *sign_advice; /* optional: how the layer could take negative input */
    st_arena memory;         /* on the host; holds the layer itself */
    _Atomic int references;
};

/* A layer at its place in a plan. */
struct st_step {
    const st_layer *layer;
    int index;
    const st_backend *backend;
    st_shape input, output;
    st_arena host_memory, device_memory; /* for `prepare`; they last as long as the plan */
    const void *tables;                  /* what `prepare` made */
    int preferred_images;     /* `prepare` may ask for batches this large, which share some work */
    bool skipped;             /* has no work of its own: its input is passed on as it is */
    bool gives_disparity;     /* its output has disparity, and something reads it */
    const st_step *matcher;   /* a skipped disparity step before this one, to ask about winners */
    const st_step *reader;    /* the next step that is not skipped */
    const st_region *regions; /* `prepare` may set them, if the step pools only there */
    const st_step *fused;     /* the next step, skipped, whose output this one gives */
};

/* A cleared struct of `bytes` that starts with an st_layer. */
st_status st_layer_new(const st_layer_class *class, const char *label, size_t bytes,
                       st_layer **layer);

static inline void st_layer_drop(st_layer **layer) {
    st_layer_free(*layer);
}

/* Declares a layer that is freed when it goes out of scope; give out st_layer_retain() of it. */
#define ST_LAYER(name) [[gnu::cleanup(st_layer_drop)]] st_layer *name = nullptr

st_layer *st_layer_retain(st_layer *layer);

/* Fail with "LABEL: OPTION must be ..., not VALUE; try OPTION = USUAL". */
st_status st_require_within(const char *label, const char *option, double value, double lowest,
                            double highest, double usual);
st_status st_require_above(const char *label, const char *option, double value, double bound,
                           double usual);

/* The largest float that is not above `value`: a float exceeds both or neither. */
float st_float_below(double value);

/* Gives `output` a level for each input level that holds a window of `size`, with one cell for each
 * place of the window. Fails if none does. */
st_status st_shape_of_windows(const st_layer *layer, const st_shape *input, int size,
                              st_shape *output);

/* Gives `output` the levels of `input`. */
void st_shape_copy_levels(const st_shape *input, st_shape *output);

/* Whether two maps or vectors are laid out alike. */
bool st_shape_equals(const st_shape *a, const st_shape *b);

/* A whole map of `images` with no disparity, in memory from `arena`. */
st_status st_map_new(st_arena *arena, const st_shape *shape, int images, st_map *map);

/* When profiling, adds the time since the last charge to a step's account. */
st_status st_run_charge(st_run *run, const st_step *step);
