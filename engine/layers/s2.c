/* S2: how closely each patch matches each template of a dictionary, in shape and in depth. */
#include <math.h>

#include "core/tensor.h"
#include "layers/dictionary.h"

/* Bounds on the options, within which no product overflows a float. */
constexpr double LEAST_SCALE = 1e-6;
constexpr double LARGEST_SCALE = 1e6;

typedef struct {
    st_layer base;
    int templates, size;
    int features;             /* 0 until fitted */
    st_dictionary dictionary; /* with its arrays on the host */
} s2_layer;

static st_status shape(const st_layer *base, const st_shape *input, st_shape *output) {
    const s2_layer *layer = (const s2_layer *)base;
    if (layer->features > 0 && input->features > 0 && input->features != layer->features)
        return ST_FAIL(ST_INVALID,
                       "%s: its templates have %d features, but its input has %d; fit it on such "
                       "input",
                       base->label, layer->features, input->features);
    const bool weighs_depth = base->disparity_use == ST_READS_ALL && layer->dictionary.weighted;
    if (weighs_depth && input->has_disparity && input->is_signed)
        return ST_FAIL(ST_INVALID,
                       "%s: its input has negative activity, which cannot weight its disparity; "
                       "use weighting = 'none'",
                       base->label);
    output->features = layer->templates;
    return st_shape_of_windows(base, input, layer->size, output);
}

static st_status prepare(st_step *step) {
    const s2_layer *layer = (const s2_layer *)step->layer;
    if (layer->features == 0)
        return ST_FAIL(ST_INVALID, "%s has no dictionary", step->layer->label);
    st_dictionary *copy = st_arena_take(&step->host_memory, 1, sizeof *copy);
    ST_TRY(step->host_memory.status);
    step->tables = copy;
    *copy = layer->dictionary;
    if (step->backend->hardware->device == ST_CPU)
        return ST_OK;
    return st_dictionary_upload(&step->device_memory, layer->templates, layer->features, copy);
}

static st_needs needs_of_reader(const st_step *reader) {
    if (!reader)
        return (st_needs){};
    if (reader->regions) /* matching would also read around them */
        return (st_needs){.regions = reader->matcher ? nullptr : reader->regions};
    return (st_needs){
        .only_peaks = reader->layer->class->keeps_only_peaks,
        .matching = reader->matcher ? reader->matcher->tables : nullptr,
    };
}

static st_status run_s2(const st_step *step, st_run *run, const st_map *input,
                        const st_map *output) {
    const st_dictionary *dictionary = step->tables;
    st_map used = *input;
    if (step->layer->disparity_use == ST_READS_NONE)
        used.disparity = nullptr;
    const st_needs needs = needs_of_reader(step->reader);
    if (dictionary->units)
        return run->backend->hmax->templates(&used, dictionary, needs, output);
    return run->backend->hmax->sparse_templates(&used, dictionary, needs, output);
}

static const st_layer_class s2_class = {
    .features = ST_MAKES_FEATURES,
    .shape = shape,
    .prepare = prepare,
    .run = run_s2,
};

static st_status check_options(const char *label, const st_s2_options *options) {
    ST_TRY(st_require_within(label, "templates", options->templates, 1, ST_MOST_FEATURES, 32));
    ST_TRY(st_require_within(label, "size", options->size, 1, ST_MAX_SIDE, 4));
    ST_TRY(st_require_above(label, "sigma", options->sigma, 0, 0.5));
    ST_TRY(st_require_within(label, "relative", options->relative, 0, LARGEST_SCALE, 1));
    ST_TRY(st_require_within(label, "absolute", options->absolute, 0, LARGEST_SCALE, 0.002));
    ST_TRY(st_require_within(label, "mismatch", options->mismatch, 0, 1, 0.25));
    if (options->variance != 0)
        ST_TRY(st_require_within(label, "variance", options->variance, LEAST_SCALE, INFINITY, 1));
    return ST_OK;
}

st_status st_layer_s2(const char *label, const st_s2_options *options, const st_tensor *activity,
                      const st_tensor *disparity, const st_tensor *mask, st_layer **layer) {
    ST_TRY(check_options(label, options));
    ST_LAYER(made);
    ST_TRY(st_layer_new(&s2_class, label, sizeof(s2_layer), &made));
    s2_layer *s2 = (s2_layer *)made;
    s2->templates = options->templates;
    s2->size = options->size;
    if (activity) {
        const st_template_arrays arrays = {activity, disparity, mask};
        ST_TRY(st_dictionary_new(made, options, arrays, &s2->dictionary));
        s2->features = (int)activity->shape[1];
        made->disparity_use = disparity ? ST_READS_ALL : ST_READS_NONE;
    }
    *layer = st_layer_retain(made);
    return ST_OK;
}
