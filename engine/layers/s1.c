/* S1: a bank of Gabor filters, as in Mutch and Lowe (2006). */
#include <math.h>

#include "kernels/hmax.h"
#include "layers/layer.h"

constexpr int LARGEST_SIZE = 71; /* its tile fits the shared memory of every GPU */
constexpr int MOST_ORIENTATIONS = 360;

typedef struct {
    st_layer base;
    st_gabors gabors; /* with its filters on the host */
} s1_layer;

static const st_gabors *gabors_of(const st_layer *layer) {
    return &((const s1_layer *)layer)->gabors;
}

static int64_t weight_count(const st_gabors *gabors) {
    return st_gabor_index(gabors, (int)st_round_up(gabors->orientations, ST_GABOR_GROUP), 0, 0);
}

/* Before the mean is taken out. `cell` counts along the rows of the filter. */
static double gabor_at(const st_s1_options *options, double theta, int cell) {
    const int row = cell / options->size;
    const double x = cell % options->size - (options->size - 1) / 2.0;
    const double y = row - (options->size - 1) / 2.0;
    if (hypot(x, y) > options->size / 2.0)
        return 0;
    const double u = x * cos(theta) - y * sin(theta);
    const double v = x * sin(theta) + y * cos(theta);
    const double radius = hypot(u, options->aspect * v) / options->sigma;
    return exp(-radius * radius / 2) * cos(2 * M_PI * u / options->wavelength + options->phase);
}

static st_status make_filter(const char *label, const st_s1_options *options,
                             const st_gabors *gabors, int orientation, float *filters) {
    const double theta = M_PI * orientation / options->orientations;
    const int cells = options->size * options->size;
    double mean = 0;
    for (int cell = 0; cell < cells; cell++)
        mean += gabor_at(options, theta, cell) / cells;
    double norm = 0;
    for (int cell = 0; cell < cells; cell++)
        norm = hypot(norm, gabor_at(options, theta, cell) - mean);
    if (!(norm > 1e-9))
        return ST_FAIL(
            ST_INVALID,
            "%s: filter %d is flat with these options; try wavelength = %g and sigma = %g", label,
            orientation + 1, options->size / 2.0 + 1, options->size * 0.4);
    for (int cell = 0; cell < cells; cell++)
        filters[st_gabor_index(gabors, orientation, cell / options->size, cell % options->size)] =
            (float)((gabor_at(options, theta, cell) - mean) / norm);
    return ST_OK;
}

static st_status shape(const st_layer *layer, const st_shape *input, st_shape *output) {
    const st_gabors *gabors = gabors_of(layer);
    if (input->features > ST_MOST_FEATURES / gabors->orientations)
        return ST_FAIL(ST_INVALID, "%s: %d orientations of %d features make more than %d features",
                       layer->label, gabors->orientations, input->features, ST_MOST_FEATURES);
    output->features = input->features * gabors->orientations;
    output->is_signed = !gabors->rectify;
    return st_shape_of_windows(layer, input, gabors->size, output);
}

static st_status prepare(st_step *step) {
    st_gabors *gabors = st_arena_take(&step->host_memory, 1, sizeof *gabors);
    ST_TRY(step->host_memory.status);
    *gabors = *gabors_of(step->layer);
    gabors->filters =
        st_arena_upload(&step->device_memory, gabors->filters, weight_count(gabors), sizeof(float));
    step->tables = gabors;
    return step->device_memory.status;
}

static st_status run_s1(const st_step *step, st_run *run, const st_map *input,
                        const st_map *output) {
    return run->backend->hmax->gabor(input, step->tables, output);
}

static const st_layer_class s1_class = {.shape = shape, .prepare = prepare, .run = run_s1};

st_status st_layer_s1(const char *label, const st_s1_options *options, st_layer **layer) {
    ST_TRY(
        st_require_within(label, "orientations", options->orientations, 1, MOST_ORIENTATIONS, 4));
    ST_TRY(st_require_within(label, "size", options->size, 3, LARGEST_SIZE, 11));
    ST_TRY(st_require_above(label, "wavelength", options->wavelength, 0, 5.641));
    ST_TRY(st_require_above(label, "sigma", options->sigma, 0, 4.5128));
    ST_TRY(st_require_within(label, "aspect", options->aspect, 0, INFINITY, 0.3));

    ST_LAYER(made);
    ST_TRY(st_layer_new(&s1_class, label, sizeof(s1_layer), &made));
    st_gabors *gabors = &((s1_layer *)made)->gabors;
    *gabors = (st_gabors){
        .orientations = options->orientations,
        .size = options->size,
        .normalize = options->normalize,
        .rectify = options->rectify,
        .least_energy = (float)(options->size * 1e-3),
    };
    float *filters = st_arena_take_zeros(&made->memory, weight_count(gabors), sizeof *filters);
    ST_TRY(made->memory.status);
    for (int k = 0; k < options->orientations; k++)
        ST_TRY(make_filter(label, options, gabors, k, filters));
    gabors->filters = filters;

    made->refuses_negative = options->normalize == ST_BY_LUMINANCE;
    made->sign_advice =
        "normalize = 'luminance' needs 0 or more, so use normalize = 'l2' or 'none'";
    *layer = st_layer_retain(made);
    return ST_OK;
}
