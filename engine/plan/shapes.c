#include "plan/shapes.h"

#include <stdio.h>

/* Stands for "as large as need be". */
constexpr int LARGEST_PROBE = 16384;

st_status st_layer_shape(const st_layer *layer, const st_shape *input, st_shape *output) {
    if (input->levels == 0)
        return ST_FAIL(ST_INVALID, "%s: it takes a map, but its input is a vector", layer->label);
    if (input->is_signed && layer->refuses_negative)
        return ST_FAIL(ST_INVALID, "%s: its input has negative values; %s", layer->label,
                       layer->sign_advice ? layer->sign_advice
                                          : "it needs activity of 0 or more, as S1 and ICA give");
    *output = (st_shape){
        .eyes = input->eyes,
        .features = input->features,
        .base_rows = input->base_rows,
        .base_columns = input->base_columns,
    };
    return layer->class->shape(layer, input, output);
}

/* Takes `shape` through the layers, and gives how many of them it passed. */
static int follow(st_layers layers, st_shape *shape) {
    for (int i = 0; i < layers.count; i++) {
        st_shape next;
        if (st_layer_shape(layers.layer[i], shape, &next) != ST_OK)
            return i;
        *shape = next;
    }
    return layers.count;
}

/* The layers whose room depends on one size: that of `resizer`, or else that of the image. */
typedef struct {
    const st_layer *resizer;
    st_layers layers;
    st_shape start; /* with no levels yet */
} size_search;

static bool has_room(const size_search *search, int size) {
    st_shape shape = search->start;
    const st_layer *resizer = search->resizer;
    const st_status status = resizer ? resizer->class->shape_at_size(resizer, size, &shape)
                                     : st_shape_add_level(&shape, size, size, 1, 0);
    return status == ST_OK && follow(search->layers, &shape) == search->layers.count;
}

/* The size from which all larger ones work, or 0. Rounding lets a size fail just above one that
 * works, so this comes down from well above. */
static int least_safe_size(const size_search *search) {
    int size = 1;
    while (size < LARGEST_PROBE && !has_room(search, size))
        size *= 2;
    size = (int)st_min(2 * (int64_t)size, LARGEST_PROBE);
    if (!has_room(search, size))
        return 0;
    while (size > 1 && has_room(search, size - 1))
        size--;
    return size;
}

static size_search search_for(st_layers layers, int failed, const st_shape *input) {
    size_search search = {.layers = layers, .start = *input};
    for (int i = 0; i < layers.count; i++) {
        if (!layers.layer[i]->class->shape_at_size)
            continue;
        if (i >= failed) {
            search.layers.count -= layers.count - i;
            break;
        }
        search.resizer = layers.layer[i];
        search.layers = (st_layers){layers.layer + i + 1, layers.count - i - 1};
        search.start = *input;
        follow((st_layers){layers.layer, i}, &search.start);
    }
    search.start.levels = 0;
    search.start.cells = 0;
    return search;
}

/* Adds to the message of the layer that failed, if a larger size is the cure. */
static st_status advise_on_size(st_layers layers, int failed, const st_shape *input) {
    char message[ST_MESSAGE_CAPACITY];
    snprintf(message, sizeof message, "%s", st_error());
    const size_search search = search_for(layers, failed, input);
    const bool reaches_failure = search.layers.layer + search.layers.count > layers.layer + failed;
    const bool is_image = input->levels == 1 && input->level[0].spacing == 1;
    const int size = reaches_failure && (search.resizer || is_image) ? least_safe_size(&search) : 0;
    if (size <= 1)
        return ST_FAIL(ST_INVALID, "%s", message);
    if (search.resizer)
        return ST_FAIL(ST_INVALID, "%s, or Pyramid{size >= %d}", message, size);
    return ST_FAIL(ST_INVALID, "%s, or images of at least %d x %d", message, size, size);
}

st_status st_layers_shape(st_layers layers, const st_shape *input, st_shape *output) {
    st_shape shape = *input;
    const int passed = follow(layers, &shape);
    if (passed < layers.count)
        return advise_on_size(layers, passed, input);
    *output = shape;
    return ST_OK;
}

st_status st_shape_of_any_pair(st_shape *shape) {
    return st_shape_of_image(2, 0, LARGEST_PROBE, LARGEST_PROBE, shape);
}
