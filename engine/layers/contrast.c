/* Contrast: d = x - G * x, then d / (floor + sqrt(G * d^2)), for a Gaussian blur G. */
#include <float.h>
#include <math.h>

#include "kernels/population.h"
#include "layers/layer.h"
#include "layers/resampling.h"

typedef struct {
    st_layer base;
    double sigma;
    float least_contrast;
} contrast_layer;

static st_status shape(const st_layer *layer, const st_shape *input, st_shape *output) {
    output->is_signed = true;
    return st_shape_of_windows(layer, input, 1, output);
}

static double gaussian(double distance, double sigma) {
    const double z = distance / sigma;
    return exp(-z * z / 2);
}

static st_axis_filter blur_along(int cells, double sigma) {
    const double radius = fmin(ceil(3 * sigma), cells);
    return (st_axis_filter){.step = 1, .radius = radius, .weight = gaussian, .width = sigma};
}

static st_status prepare(st_step *step) {
    const contrast_layer *self = (const contrast_layer *)step->layer;
    st_axis_filter filters[2 * ST_MAX_LEVELS];
    for (int64_t level = 0; level < step->output.levels; level++) {
        filters[2 * level] = blur_along(step->output.level[level].rows, self->sigma);
        filters[2 * level + 1] = blur_along(step->output.level[level].columns, self->sigma);
    }
    st_resampling *blur = st_arena_take(&step->host_memory, 1, sizeof *blur);
    ST_TRY(step->host_memory.status);
    step->tables = blur;
    return st_resampling_new(&step->input, &step->output, filters, &step->device_memory, blur);
}

static st_status normalize(const st_step *step, st_run *run, const st_map *input,
                           const st_map *output) {
    const contrast_layer *self = (const contrast_layer *)step->layer;
    const st_backend *backend = run->backend;
    const int64_t count = st_map_units(output);
    st_map squares = *output, variances = *output;
    squares.activity = st_arena_take(run->scratch, count, sizeof(float));
    variances.activity = st_arena_take(run->scratch, count, sizeof(float));
    ST_TRY(run->scratch->status);

    const st_map *means = &variances; /* they are never needed together */
    ST_TRY(backend->map->resample(input, step->tables, means));
    ST_TRY(backend->population->take_details(input->activity, means->activity, count,
                                             output->activity, squares.activity));
    ST_TRY(backend->map->resample(&squares, step->tables, &variances));
    return backend->population->divide_details(variances.activity, count, self->least_contrast,
                                               output->activity);
}

static const st_layer_class contrast_class = {
    .features = ST_KEEPS_FEATURES,
    .shape = shape,
    .prepare = prepare,
    .run = normalize,
};

st_status st_layer_contrast(const char *label, double sigma, double least_contrast,
                            st_layer **layer) {
    ST_TRY(st_require_above(label, "sigma", sigma, 0, 4));
    ST_TRY(st_require_above(label, "floor", least_contrast, 0, 0.02));
    ST_TRY(st_layer_new(&contrast_class, label, sizeof(contrast_layer), layer));
    contrast_layer *self = (contrast_layer *)*layer;
    self->sigma = sigma;
    /* A floor that rounded to 0 would make 0 / 0 of a flat image. */
    self->least_contrast = (float)fmin(fmax(least_contrast, FLT_MIN), FLT_MAX);
    return ST_OK;
}
