/* ICA's responses, |w . x| for every filter w and patch x. learn/ finds the filters. */
#include <math.h>
#include <pthread.h>

#include "core/tensor.h"
#include "layers/population.h"

constexpr int DEVICES = ST_CUDA + 1;
constexpr int MOST_SPECTRA = 2048; /* 256 MB */

/* Their spectra stay in a CPU's second-level cache while the filters' go by. */
constexpr int SHARING_IMAGES = 4;

/* What one filter costs on one tile, in the time of a direct multiply-add. */
constexpr int TRANSFORM_COST = 300000;
constexpr int FEATURE_COST = 150000;

/* The filters on a device. They are kept with the layer, so that plans for all sizes of image share
 * one set of spectra. */
typedef struct {
    st_filter_bank bank;
    st_arena memory;
} device_copy;

typedef struct {
    st_layer base;
    st_filter_bank bank; /* on the host; no weights or features while unfitted */
    device_copy *copies; /* by device, made on first use */
} ica_layer;

static pthread_mutex_t copies_lock = PTHREAD_MUTEX_INITIALIZER;

static const st_filter_bank *bank_of(const st_layer *layer) {
    return &((const ica_layer *)layer)->bank;
}

/* An input of no features stands for any image. */
static st_status check_features(const st_layer *layer, int features) {
    const st_filter_bank *bank = bank_of(layer);
    if (features == 0)
        return ST_OK;
    if (bank->weights && features != bank->features)
        return ST_FAIL(ST_INVALID,
                       "%s: its weights are for %d features, but its input has %d; fit it again, "
                       "or give weights of %d x %d x %d x %d",
                       layer->label, bank->features, features, bank->filters, features, bank->size,
                       bank->size);

    /* Taking out each patch's mean leaves one dimension fewer than it has values. */
    const int64_t values = (int64_t)features * bank->size * bank->size;
    if (bank->weights || bank->filters < values)
        return ST_OK;
    const int least_size = (int)sqrt((double)bank->filters / features) + 1;
    if (values == 1)
        return ST_FAIL(ST_INVALID, "%s: a patch of one value has nothing to learn; use size >= %d",
                       layer->label, least_size);
    return ST_FAIL(ST_INVALID,
                   "%s: %d filters are too many for patches of %d x %d x %d values; use "
                   "filters <= %d or size >= %d",
                   layer->label, bank->filters, features, bank->size, bank->size, (int)values - 1,
                   least_size);
}

static st_status shape(const st_layer *layer, const st_shape *input, st_shape *output) {
    ST_TRY(check_features(layer, input->features));
    output->features = bank_of(layer)->filters;
    output->is_signed = !bank_of(layer)->rectify;
    return st_shape_of_windows(layer, input, bank_of(layer)->size, output);
}

/* The most responses along one side of a tile: the others would wrap around. */
static int tile_side(const st_filter_bank *bank) {
    return ST_TILE - bank->size + 1;
}

/* Whether transforms beat direct products. It depends on shapes alone, so that the bits of a result
 * do not depend on the batch. */
static bool uses_tiles(const st_step *step) {
    const st_filter_bank *bank = bank_of(step->layer);
    const int side = tile_side(bank);
    if (side < 1 || st_spectrum_count(bank) > MOST_SPECTRA)
        return false;
    int64_t tiles = 0;
    for (int i = 0; i < step->output.levels; i++) {
        const st_level *level = &step->output.level[i];
        tiles += st_parts(level->rows, side) * st_parts(level->columns, side);
    }
    const int64_t products = (int64_t)step->output.cells * bank->features * bank->size * bank->size;
    return tiles * (TRANSFORM_COST + (int64_t)FEATURE_COST * bank->features) < products;
}

static bool can_fuse(const st_step *step, const st_step *next) {
    return uses_tiles(step) && st_population_takes_tiles(next);
}

static st_status complete_copy(const st_step *step, bool with_spectra, device_copy *copy) {
    const st_filter_bank *source = bank_of(step->layer);
    st_filter_bank bank = copy->bank;
    copy->memory.heap = step->backend->hardware->heap;
    copy->memory.status = ST_OK; /* a call that found no memory is tried again */
    if (!bank.weights) {
        const int64_t planes = (int64_t)source->filters * source->features;
        bank = *source;
        bank.sums = st_arena_upload(&copy->memory, source->sums, planes, sizeof(float));
        bank.weights = st_arena_upload(&copy->memory, source->weights,
                                       planes * bank.size * bank.size, sizeof(float));
        ST_TRY(copy->memory.status);
    }
    if (with_spectra && !bank.spectra) {
        float *spectra = st_arena_take(&copy->memory, st_spectrum_count(&bank) * ST_SPECTRUM_FLOATS,
                                       sizeof(float));
        ST_TRY(copy->memory.status);
        ST_TRY(step->backend->population->filter_spectra(&bank, spectra));
        bank.spectra = spectra;
    }
    ST_TRY(copy->memory.heap->synchronize()); /* other threads have queues of their own */
    copy->bank = bank;
    return ST_OK;
}

static st_status prepare(st_step *step) {
    const ica_layer *self = (const ica_layer *)step->layer;
    if (!self->bank.weights)
        return ST_FAIL(ST_INVALID, "%s has no filters yet; fit it, or give it weights",
                       step->layer->label);
    st_filter_bank *bank = st_arena_take(&step->host_memory, 1, sizeof *bank);
    ST_TRY(step->host_memory.status);
    step->tables = bank;
    if (step->fused)
        step->preferred_images = SHARING_IMAGES;

    device_copy *copy = &self->copies[step->backend->hardware->device];
    pthread_mutex_lock(&copies_lock);
    const st_status status = complete_copy(step, uses_tiles(step), copy);
    *bank = copy->bank;
    pthread_mutex_unlock(&copies_lock);
    return status;
}

static st_status respond_in_tile(const st_step *step, const st_run *run, const st_map *input,
                                 st_area area, float *spectra, const st_map *output) {
    const struct st_population_kernels *kernels = run->backend->population;
    const st_filter_bank *bank = step->tables;
    st_area window = area;
    window.level = step->output.level[area.level].source;
    window.rows += bank->size - 1;
    window.columns += bank->size - 1;
    ST_TRY(st_check_interrupt());
    ST_TRY(kernels->window_spectra(input, window, spectra));

    const st_tile tile = {area, spectra, st_map_views(input)};
    if (!step->fused)
        return kernels->correlate_tile(&tile, bank, output);
    st_pieces pieces;
    st_population_pieces(step->fused, area, &pieces);
    return kernels->sum_tile(&tile, bank, &pieces, run->rows.values);
}

static st_status respond(const st_step *step, st_run *run, const st_map *input,
                         const st_map *output) {
    const st_filter_bank *bank = step->tables;
    if (!uses_tiles(step))
        return run->backend->population->correlate(input, bank, output);

    const int64_t planes = (int64_t)st_map_views(input) * bank->features;
    float *spectra = st_arena_take(run->scratch, planes * ST_SPECTRUM_FLOATS, sizeof(float));
    ST_TRY(run->scratch->status);
    const int side = tile_side(bank);
    for (int i = 0; i < step->output.levels; i++) {
        const st_level *level = &step->output.level[i];
        for (int top = 0; top < level->rows; top += side) {
            for (int left = 0; left < level->columns; left += side) {
                const st_area area = {i, top, left, (int)st_min(side, level->rows - top),
                                      (int)st_min(side, level->columns - left)};
                ST_TRY(respond_in_tile(step, run, input, area, spectra, output));
            }
        }
    }
    return ST_OK;
}

static void destroy(st_layer *layer) {
    device_copy *copies = ((ica_layer *)layer)->copies;
    for (int device = 0; copies && device < DEVICES; device++)
        st_arena_free(&copies[device].memory);
}

static const st_layer_class ica_class = {
    .features = ST_MAKES_FEATURES,
    .shape = shape,
    .prepare = prepare,
    .run = respond,
    .can_fuse = can_fuse,
    .destroy = destroy,
};

static st_status check_weights_shape(const ica_layer *self, const st_tensor *weights) {
    const st_filter_bank *bank = &self->bank;
    const int64_t *sides = weights->shape;
    if (weights->dims == 4 && sides[0] == bank->filters && sides[1] >= 1 && sides[1] <= INT32_MAX &&
        sides[2] == bank->size && sides[3] == bank->size)
        return ST_OK;
    return ST_FAIL(ST_INVALID, "%s: weights must be %d x features x %d x %d, not %s",
                   self->base.label, bank->filters, bank->size, bank->size,
                   st_tensor_describe(weights).text);
}

static st_status take_weights(ica_layer *self, const st_tensor *weights) {
    ST_TRY(check_weights_shape(self, weights));
    st_filter_bank *bank = &self->bank;
    bank->features = (int)weights->shape[1];
    const int64_t planes = (int64_t)bank->filters * bank->features;
    const int64_t area = (int64_t)bank->size * bank->size;
    const device_copy none[DEVICES] = {};
    st_arena *memory = &self->base.memory;
    self->copies = st_arena_upload(memory, none, DEVICES, sizeof *none);
    float *values = st_arena_take(memory, planes * area, sizeof *values);
    float *sums = st_arena_take(memory, planes, sizeof *sums);
    ST_TRY(memory->status);
    ST_TRY(st_tensor_read(weights, values));

    for (int64_t plane = 0; plane < planes; plane++) {
        double sum = 0;
        for (int64_t i = plane * area; i < (plane + 1) * area; i++) {
            if (!(fabsf(values[i]) <= ST_LARGEST_INPUT))
                return ST_FAIL(ST_INVALID,
                               "%s: weights must be finite and within +-%g, but filter %d has %g",
                               self->base.label, ST_LARGEST_INPUT,
                               (int)(plane / bank->features) + 1, values[i]);
            sum += values[i];
        }
        sums[plane] = (float)sum;
    }
    bank->weights = values;
    bank->sums = sums;
    return ST_OK;
}

st_status st_layer_ica(const char *label, int filters, int size, bool rectify,
                       const st_tensor *weights, st_layer **layer) {
    ST_TRY(st_require_within(label, "filters", filters, 1, 1 << 20, 384));
    ST_TRY(st_require_within(label, "size", size, 1, ST_MAX_SIDE, 20));
    ST_LAYER(made);
    ST_TRY(st_layer_new(&ica_class, label, sizeof(ica_layer), &made));
    ica_layer *self = (ica_layer *)made;
    self->bank = (st_filter_bank){.filters = filters, .size = size, .rectify = rectify};
    if (weights)
        ST_TRY(take_weights(self, weights));
    *layer = st_layer_retain(made);
    return ST_OK;
}
