/* S2: how closely each patch matches each template of a dictionary, in shape and in depth. */
#include <math.h>
#include <string.h>

#include "core/tensor.h"
#include "kernels/hmax.h"
#include "layers/layer.h"

#define LEAST_VARIANCE 0.25

/* Bounds on the options and on 1 / k, within which no product overflows a float. */
#define LEAST_SCALE 1e-6
#define LARGEST_SCALE 1e6
#define LARGEST_SHARPNESS 1e30

typedef struct {
    st_layer base;
    int templates;
    int features;             /* 0 until fitted */
    st_dictionary dictionary; /* with its arrays on the host */
} s2_layer;

/* The dictionary as it was given. `disparity` is all zeros if there was none. */
typedef struct {
    const float *activity, *disparity;
    int64_t units; /* of one template */
} given_templates;

static int64_t block_count(const s2_layer *layer) {
    return st_parts(layer->templates, ST_TEMPLATE_BLOCK);
}

static int64_t units_of_template(const s2_layer *layer) {
    return (int64_t)layer->features * layer->dictionary.size * layer->dictionary.size;
}

static st_status shape(const st_layer *base, const st_shape *input, st_shape *output) {
    const s2_layer *layer = (const s2_layer *)base;
    if (layer->features > 0 && input->features > 0 && input->features != layer->features)
        return ST_FAIL(ST_INVALID,
                       "%s: its templates have %d features, but its input has %d; fit it on such "
                       "input",
                       base->label, layer->features, input->features);
    output->features = layer->templates;
    return st_shape_of_windows(base, input, layer->dictionary.size, output);
}

static st_status prepare(st_step *step) {
    const s2_layer *layer = (const s2_layer *)step->layer;
    if (layer->features == 0)
        return ST_FAIL(ST_INVALID, "%s has no dictionary", step->layer->label);
    st_dictionary *copy = st_arena_take(&step->host_memory, 1, sizeof *copy);
    ST_TRY(step->host_memory.status);
    step->tables = copy;

    st_arena *memory = &step->device_memory;
    const int64_t blocks = block_count(layer);
    const int64_t padded = blocks * ST_TEMPLATE_BLOCK;
    *copy = layer->dictionary;
    copy->units = st_arena_upload(memory, copy->units, blocks * units_of_template(layer),
                                  sizeof *copy->units);
    copy->energy = st_arena_upload(memory, copy->energy, padded, sizeof(float));
    copy->sharpness = st_arena_upload(memory, copy->sharpness, padded, sizeof(float));
    return memory->status;
}

static st_status run_s2(const st_step *step, st_run *run, const st_map *input,
                        const st_map *output) {
    st_map used = *input;
    if (step->layer->disparity_use == ST_READS_NONE)
        used.disparity = NULL;
    return run->backend->hmax->templates(&used, step->tables, output);
}

static const st_layer_class s2_class = {
    .features = ST_MAKES_FEATURES,
    .shape = shape,
    .prepare = prepare,
    .run = run_s2,
};

static double energy_of(const given_templates *given, int64_t index) {
    double energy = 0;
    for (int64_t i = index * given->units; i < (index + 1) * given->units; i++)
        energy += (double)given->activity[i] * given->activity[i];
    return energy;
}

/* Of the disparities within one template, weighted by the squares of its activity. */
static double variance_of(const given_templates *given, int64_t index) {
    const float *t = given->activity + index * given->units;
    const float *e = given->disparity + index * given->units;
    const double energy = energy_of(given, index);
    double mean = 0;
    for (int64_t i = 0; i < given->units; i++)
        mean += (double)t[i] * t[i] / energy * e[i];
    double variance = 0;
    for (int64_t i = 0; i < given->units; i++)
        variance += (double)t[i] * t[i] / energy * (e[i] - mean) * (e[i] - mean);
    return variance;
}

static double dictionary_variance(const given_templates *given, int templates) {
    double sum = 0;
    for (int index = 0; index < templates; index++)
        sum += variance_of(given, index);
    return fmax(sum / templates, LEAST_VARIANCE);
}

static st_status check_template(const s2_layer *layer, const given_templates *given, int index) {
    const char *label = layer->base.label;
    const bool weighs_depth =
        layer->base.disparity_use == ST_READS_ALL && layer->dictionary.weighted;
    for (int64_t i = index * given->units; i < (index + 1) * given->units; i++) {
        if (!(fabsf(given->activity[i]) + fabsf(given->disparity[i]) <= ST_LARGEST_INPUT))
            return ST_FAIL(ST_INVALID,
                           "%s: template %d has values that are not finite, or beyond %g", label,
                           index + 1, ST_LARGEST_INPUT);
        if (weighs_depth && given->activity[i] < 0)
            return ST_FAIL(ST_INVALID,
                           "%s: template %d has negative activity, which cannot weight its "
                           "disparity; use weighting = 'none'",
                           label, index + 1);
    }
    if (energy_of(given, index) == 0)
        return ST_FAIL(ST_INVALID, "%s: template %d has no activity; leave it out", label,
                       index + 1);
    return ST_OK;
}

static void pack_template(const s2_layer *layer, const given_templates *given, int index,
                          st_template_unit *units) {
    const int64_t cells = given->units / layer->features;
    const int lane = index % ST_TEMPLATE_BLOCK;
    st_template_unit *unit = units + index / ST_TEMPLATE_BLOCK * given->units;
    for (int64_t cell = 0; cell < cells; cell++) {
        for (int feature = 0; feature < layer->features; feature++, unit++) {
            const int64_t source = index * given->units + feature * cells + cell;
            unit->activity[lane] = given->activity[source];
            unit->disparity[lane] = given->disparity[source];
            unit->product[lane] = given->activity[source] * given->disparity[source];
        }
    }
}

static st_status pack_dictionary(s2_layer *layer, const st_s2_options *options,
                                 const given_templates *given) {
    st_arena *memory = &layer->base.memory;
    const int64_t blocks = block_count(layer);
    st_template_unit *units = st_arena_take_zeros(memory, blocks * given->units, sizeof *units);
    float *energy = st_arena_take_zeros(memory, blocks * ST_TEMPLATE_BLOCK, sizeof *energy);
    float *sharpness = st_arena_take_zeros(memory, blocks * ST_TEMPLATE_BLOCK, sizeof *sharpness);
    ST_TRY(memory->status);
    for (int index = 0; index < layer->templates; index++) {
        ST_TRY(check_template(layer, given, index));
        pack_template(layer, given, index, units);
        const double squares = energy_of(given, index);
        const double k = 2 * options->sigma * options->sigma * squares;
        energy[index] = (float)squares;
        sharpness[index] = (float)fmin(1 / k, LARGEST_SHARPNESS);
    }

    const double variance =
        options->variance > 0 ? options->variance : dictionary_variance(given, layer->templates);
    layer->dictionary.units = units;
    layer->dictionary.energy = energy;
    layer->dictionary.sharpness = sharpness;
    layer->dictionary.relative = (float)(options->relative / variance);
    layer->dictionary.absolute = (float)(options->absolute / variance);
    return ST_OK;
}

static st_status check_arrays(const s2_layer *layer, const st_tensor *activity,
                              const st_tensor *disparity) {
    const int64_t *sides = activity->shape;
    const int size = layer->dictionary.size;
    if (activity->dims != 4 || sides[0] != layer->templates || sides[1] < 1 ||
        sides[1] > ST_MOST_FEATURES || sides[2] != size || sides[3] != size)
        return ST_FAIL(ST_INVALID,
                       "%s: activity must be templates x features x size x size (%d x features x "
                       "%d x %d), not %s",
                       layer->base.label, layer->templates, size, size,
                       st_tensor_describe(activity).text);
    if (disparity &&
        (disparity->dims != 4 || memcmp(disparity->shape, sides, 4 * sizeof *sides) != 0))
        return ST_FAIL(ST_INVALID, "%s: disparity must have the shape of activity (%s), not %s",
                       layer->base.label, st_tensor_describe(activity).text,
                       st_tensor_describe(disparity).text);
    return ST_OK;
}

static st_status take_dictionary(s2_layer *layer, const st_s2_options *options,
                                 const st_tensor *activity, const st_tensor *disparity) {
    ST_TRY(check_arrays(layer, activity, disparity));
    layer->features = (int)activity->shape[1];
    layer->base.disparity_use = disparity ? ST_READS_ALL : ST_READS_NONE;

    ST_ARENA(scratch, &st_host_heap);
    float *t = st_arena_take(&scratch, st_tensor_count(activity), sizeof *t);
    float *e = st_arena_take_zeros(&scratch, st_tensor_count(activity), sizeof *e);
    ST_TRY(scratch.status);
    ST_TRY(st_tensor_read(activity, t));
    if (disparity)
        ST_TRY(st_tensor_read(disparity, e));
    return pack_dictionary(layer, options, &(given_templates){t, e, units_of_template(layer)});
}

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
                      const st_tensor *disparity, st_layer **layer) {
    ST_TRY(check_options(label, options));
    ST_LAYER(made);
    ST_TRY(st_layer_new(&s2_class, label, sizeof(s2_layer), &made));
    s2_layer *s2 = (s2_layer *)made;
    s2->templates = options->templates;
    s2->dictionary.size = options->size;
    s2->dictionary.mismatch = (float)options->mismatch;
    s2->dictionary.weighted = options->weighted;
    if (activity)
        ST_TRY(take_dictionary(s2, options, activity, disparity));
    *layer = st_layer_retain(made);
    return ST_OK;
}
