#include "layers/dictionary.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "core/tensor.h"

constexpr double LEAST_VARIANCE = 0.25;
constexpr double LARGEST_SHARPNESS = 1e30; /* beyond it, products could overflow a float */

/* The arrays on the host. Units outside the mask have an activity of 0. */
typedef struct {
    float *activity;
    float *disparity; /* zeros if none was given */
    float *mask;      /* nullptr if none was given */
    int templates, features, size;
    int64_t units; /* of one template */
} given_templates;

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

static double dictionary_variance(const given_templates *given) {
    double sum = 0;
    for (int index = 0; index < given->templates; index++)
        sum += variance_of(given, index);
    return fmax(sum / given->templates, LEAST_VARIANCE);
}

static st_status check_template(const char *label, const given_templates *given, bool weighs_depth,
                                int index) {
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

static st_status check_shapes(const char *label, const st_s2_options *options,
                              st_template_arrays arrays) {
    const st_tensor *activity = arrays.activity;
    const int64_t *sides = activity->shape;
    const int size = options->size;
    if (activity->dims != 4 || sides[0] != options->templates || sides[1] < 1 ||
        sides[1] > ST_MOST_FEATURES || sides[2] != size || sides[3] != size)
        return ST_FAIL(ST_INVALID,
                       "%s: activity must be templates x features x size x size (%d x features x "
                       "%d x %d), not %s",
                       label, options->templates, size, size, st_tensor_describe(activity).text);
    const st_tensor *others[] = {arrays.disparity, arrays.mask};
    const char *names[] = {"disparity", "mask"};
    for (int i = 0; i < 2; i++) {
        const st_tensor *other = others[i];
        if (other && (other->dims != 4 || memcmp(other->shape, sides, 4 * sizeof *sides) != 0))
            return ST_FAIL(ST_INVALID, "%s: %s must have the shape of activity (%s), not %s", label,
                           names[i], st_tensor_describe(activity).text,
                           st_tensor_describe(other).text);
    }
    return ST_OK;
}

static st_status read_arrays(st_template_arrays arrays, st_arena *scratch, given_templates *given) {
    const int64_t count = st_tensor_count(arrays.activity);
    const int64_t *sides = arrays.activity->shape;
    *given = (given_templates){
        .activity = st_arena_take(scratch, count, sizeof(float)),
        .disparity = st_arena_take_zeros(scratch, count, sizeof(float)),
        .mask = arrays.mask ? st_arena_take(scratch, count, sizeof(float)) : nullptr,
        .templates = (int)sides[0],
        .features = (int)sides[1],
        .size = (int)sides[2],
        .units = count / sides[0],
    };
    ST_TRY(scratch->status);
    ST_TRY(st_tensor_read(arrays.activity, given->activity));
    if (arrays.disparity)
        ST_TRY(st_tensor_read(arrays.disparity, given->disparity));
    if (!given->mask)
        return ST_OK;
    ST_TRY(st_tensor_read(arrays.mask, given->mask));
    for (int64_t i = 0; i < count; i++)
        given->activity[i] = given->mask[i] != 0 ? given->activity[i] : 0;
    return ST_OK;
}

static st_status pack_dense(const given_templates *given, st_arena *memory,
                            st_dictionary *dictionary) {
    const int64_t blocks = st_parts(given->templates, ST_TEMPLATE_BLOCK);
    const int64_t cells = (int64_t)given->size * given->size;
    st_template_unit *units = st_arena_take_zeros(memory, blocks * given->units, sizeof *units);
    ST_TRY(memory->status);
    for (int index = 0; index < given->templates; index++) {
        const int lane = index % ST_TEMPLATE_BLOCK;
        st_template_unit *unit = units + index / ST_TEMPLATE_BLOCK * given->units;
        for (int64_t cell = 0; cell < cells; cell++) {
            for (int feature = 0; feature < given->features; feature++, unit++) {
                const int64_t source = index * given->units + feature * cells + cell;
                unit->activity[lane] = given->activity[source];
                unit->disparity[lane] = given->disparity[source];
                unit->product[lane] = given->activity[source] * given->disparity[source];
            }
        }
    }
    dictionary->units = units;
    return ST_OK;
}

static st_status pack_rows(const given_templates *given, st_arena *memory,
                           st_dictionary *dictionary) {
    const int64_t size = given->size, length = st_template_row_length(given->size, given->features);
    float *rows = st_arena_take_zeros(memory, given->templates * size * 2 * length, sizeof *rows);
    ST_TRY(memory->status);
    for (int64_t source = 0; source < given->templates * given->units; source++) {
        const int64_t row = source / given->units * size + source / size % size;
        const int64_t feature = source % given->units / (size * size);
        float *unit = rows + row * 2 * length + source % size * given->features + feature;
        unit[0] = given->activity[source];
        unit[length] = given->disparity[source];
    }
    dictionary->rows = rows;
    return ST_OK;
}

/* The strongest come first, as they soonest show that a place cannot be the best. */
static int compare_afferents(const void *first, const void *second) {
    const st_afferent *a = first, *b = second;
    if (a->activity != b->activity)
        return a->activity > b->activity ? -1 : 1;
    if (a->feature != b->feature)
        return a->feature - b->feature;
    return a->row != b->row ? a->row - b->row : a->column - b->column;
}

static st_status pack_sparse(const given_templates *given, st_arena *memory,
                             st_dictionary *dictionary) {
    int64_t count = 0;
    for (int64_t i = 0; i < given->templates * given->units; i++)
        count += given->mask[i] != 0;
    st_afferent *afferents = st_arena_take(memory, count, sizeof *afferents);
    int64_t *firsts = st_arena_take_zeros(memory, given->templates + 1, sizeof *firsts);
    ST_TRY(memory->status);

    const int size = given->size;
    st_afferent *next = afferents;
    for (int index = 0; index < given->templates; index++) {
        for (int64_t unit = 0; unit < given->units; unit++) {
            const int64_t source = index * given->units + unit;
            if (given->mask[source] != 0)
                *next++ = (st_afferent){unit / size / size, unit / size % size, unit % size,
                                        given->activity[source], given->disparity[source]};
        }
        firsts[index + 1] = next - afferents;
        qsort(afferents + firsts[index], firsts[index + 1] - firsts[index], sizeof *afferents,
              compare_afferents);
    }
    dictionary->afferents = afferents;
    dictionary->first_afferent = firsts;
    return ST_OK;
}

static st_status tune(const st_s2_options *options, const given_templates *given, st_arena *memory,
                      st_dictionary *dictionary) {
    const int64_t padded = st_round_up(given->templates, ST_TEMPLATE_BLOCK);
    float *energy = st_arena_take_zeros(memory, padded, sizeof *energy);
    float *sharpness = st_arena_take_zeros(memory, padded, sizeof *sharpness);
    ST_TRY(memory->status);
    for (int index = 0; index < given->templates; index++) {
        const double squares = energy_of(given, index);
        const double scale = options->scales_by_size ? pow(given->size / 4.0, 2) : squares;
        const double k = 2 * options->sigma * options->sigma * scale;
        energy[index] = (float)squares;
        sharpness[index] = (float)fmin(1 / k, LARGEST_SHARPNESS);
    }
    const double variance = options->variance > 0 ? options->variance : dictionary_variance(given);
    *dictionary = (st_dictionary){
        .energy = energy,
        .sharpness = sharpness,
        .size = given->size,
        .relative = (float)(options->relative / variance),
        .absolute = (float)(options->absolute / variance),
        .mismatch = (float)options->mismatch,
        .weighted = options->weighted,
    };
    return ST_OK;
}

st_status st_dictionary_new(st_layer *layer, const st_s2_options *options,
                            st_template_arrays arrays, st_dictionary *dictionary) {
    ST_TRY(check_shapes(layer->label, options, arrays));
    ST_ARENA(scratch, &st_host_heap);
    given_templates given;
    ST_TRY(read_arrays(arrays, &scratch, &given));
    for (int index = 0; index < given.templates; index++)
        ST_TRY(check_template(layer->label, &given, arrays.disparity && options->weighted, index));
    ST_TRY(tune(options, &given, &layer->memory, dictionary));
    if (given.mask)
        return pack_sparse(&given, &layer->memory, dictionary);
    ST_TRY(pack_dense(&given, &layer->memory, dictionary));
    return pack_rows(&given, &layer->memory, dictionary);
}

st_status st_dictionary_upload(st_arena *memory, int templates, int features,
                               st_dictionary *dictionary) {
    const int64_t padded = st_round_up(templates, ST_TEMPLATE_BLOCK);
    dictionary->energy = st_arena_upload(memory, dictionary->energy, padded, sizeof(float));
    dictionary->sharpness = st_arena_upload(memory, dictionary->sharpness, padded, sizeof(float));
    if (dictionary->units) {
        const int64_t units = (int64_t)features * dictionary->size * dictionary->size;
        dictionary->units =
            st_arena_upload(memory, dictionary->units, padded / ST_TEMPLATE_BLOCK * units,
                            sizeof(st_template_unit));
    } else {
        const int64_t *firsts = dictionary->first_afferent;
        dictionary->afferents =
            st_arena_upload(memory, dictionary->afferents, firsts[templates], sizeof(st_afferent));
        dictionary->first_afferent = st_arena_upload(memory, firsts, templates + 1, sizeof *firsts);
    }
    return memory->status;
}
