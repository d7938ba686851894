/* Fits the stereo model on pairs of images, and prints a row of features for each pair.
 *
 *     cc encode.c $(pkg-config --cflags --libs striate) -o encode
 *     ./encode a_left.png a_right.png b_left.png b_right.png
 */
#include <stdio.h>
#include <stdlib.h>
#include <striate.h>

enum { PYRAMID, S1, D1, C1, S2, D2, C2, LAYERS };

/* The defaults of the same layers in Lua. */
static const st_pyramid_options pyramid = {.size = 256, .levels = 10, .step = 1.189207115002721};
static const st_s1_options s1 = {.orientations = 4,
                                 .size = 11,
                                 .wavelength = 5.641,
                                 .sigma = 4.5128,
                                 .aspect = 0.3,
                                 .normalize = ST_BY_LUMINANCE,
                                 .rectify = true};
static const st_disparity_options d1 = {.threshold = 0.02, .window = 4, .low = -10, .high = 10};
static const st_c1_options c1 = {.size = 10, .stride = 5, .scales = 2, .carry = ST_CARRY_WINNER};
static const st_s2_options s2 = {.templates = 32,
                                 .size = 4,
                                 .sigma = 0.5,
                                 .relative = 1,
                                 .absolute = 0.002,
                                 .mismatch = 0.25,
                                 .weighted = true};
static const st_disparity_options d2 = {.threshold = 0.2, .window = 1, .low = -10, .high = 10};
static const st_c2_options c2 = {.carry = ST_CARRY_WINNER,
                                 .readout = {.gain = 0.03, .weighted = true},
                                 .reach = 1,
                                 .scales = ST_MAX_LEVELS};

static void check(st_status status) {
    if (status != ST_OK) {
        fprintf(stderr, "encode: %s\n", st_error());
        exit(EXIT_FAILURE);
    }
}

/* Makes S2, whose templates are patches of what the layers before it give. */
static st_layer *fit_s2(st_layer *const *layers, const st_dataset *pairs) {
    const st_sampling sampling = {.count = s2.templates,
                                  .size = s2.size,
                                  .seed = 1,
                                  .stream = 1,
                                  .active_only = true,
                                  .threshold = 0.02};
    st_chain *head;
    st_sampler *sampler;
    int64_t images_needed;
    check(st_chain_new(layers, S2, ST_CPU, &head));
    check(st_sampler_new(&sampling, st_dataset_size(pairs), ST_CPU, &sampler));
    check(st_sampler_next_round(sampler, &images_needed));
    while (images_needed > 0) {
        check(st_sampler_run(sampler, head, pairs));
        check(st_sampler_next_round(sampler, &images_needed));
    }

    st_tensor *activity, *disparity;
    st_layer *layer;
    check(st_sampler_take(sampler, NULL, &activity, &disparity));
    check(st_layer_s2("S2", &s2, activity, disparity, NULL, &layer));
    st_tensor_free(activity);
    st_tensor_free(disparity);
    st_sampler_free(sampler);
    st_chain_free(head);
    return layer;
}

static st_chain *fit_model(const st_dataset *pairs) {
    st_layer *layers[LAYERS];
    check(st_layer_pyramid("Pyramid", &pyramid, &layers[PYRAMID]));
    check(st_layer_s1("S1", &s1, &layers[S1]));
    check(st_layer_disparity("D1", &d1, &layers[D1]));
    check(st_layer_c1("C1", &c1, &layers[C1]));
    layers[S2] = fit_s2(layers, pairs);
    check(st_layer_disparity("D2", &d2, &layers[D2]));
    check(st_layer_c2("C2", &c2, NULL, &layers[C2]));

    st_chain *model;
    check(st_chain_new(layers, LAYERS, ST_CPU, &model));
    for (int i = 0; i < LAYERS; i++)
        st_layer_free(layers[i]); /* the chain keeps them alive */
    return model;
}

static void print_rows(const st_tensor *rows) {
    const int64_t length = st_tensor_shape(rows)[1];
    for (int64_t i = 0; i < st_tensor_count(rows); i++) {
        float value;
        check(st_tensor_get(rows, i, &value));
        printf("%.9g%c", value, (i + 1) % length == 0 ? '\n' : ',');
    }
}

int main(int count, char **words) {
    if (count < 3 || count % 2 == 0) {
        fputs("Usage: encode LEFT RIGHT [LEFT RIGHT...]\n", stderr);
        return EXIT_FAILURE;
    }
    const char *const *paths = (const char *const *)words + 1;
    const st_image_options grey = {.color = false, .background = 0.5f};
    st_dataset *pairs;
    check(st_dataset_files(paths, count / 2, 2, &grey, &pairs));

    st_chain *model = fit_model(pairs);
    st_tensor *rows;
    check(st_chain_encode(model, pairs, 0, st_dataset_size(pairs), NULL, &rows));
    print_rows(rows);

    st_tensor_free(rows);
    st_chain_free(model);
    st_dataset_free(pairs);
    return EXIT_SUCCESS;
}
