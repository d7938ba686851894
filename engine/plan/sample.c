/* Random patches of the maps that a chain gives.
 *
 * An attempt at a sample is a random image, eye, level and place, which follow from the numbers of
 * the sample and of the attempt alone. A sample is its first attempt that is accepted. Attempts
 * are sorted by image, so that one pass serves them all and no map is kept. */
#include <inttypes.h>
#include <stdlib.h>

#include "core/random.h"
#include "core/tensor.h"
#include "plan/pass.h"

enum {
    MOST_ATTEMPTS = 2047,     /* at one sample */
    HOPELESS_ATTEMPTS = 2000, /* at all samples together, if none is accepted */
    NOT_FOUND = -1,
};

typedef struct {
    int64_t sample;
    int32_t number;
    bool is_accepted;
    st_random random; /* once it has chosen the image */
    st_patch_source source;
} attempt;

typedef struct {
    st_chain *chain;
    const st_dataset *data;
    const st_sampling *sampling;
    int features;
    float *activity, *disparity; /* where patches are copied; NULL while they are only judged */
    attempt *attempts;
    const int64_t *starts; /* the first attempt of each item of the pass, and then their count */
} sampler;

static attempt start_attempt(const sampler *work, int64_t sample, int number) {
    const st_sampling *sampling = work->sampling;
    attempt made = {.sample = sample, .number = number};
    made.random = st_random_start(sampling->seed, sampling->stream, sample, number);
    made.source.image = st_random_below(&made.random, st_dataset_size(work->data));
    return made;
}

/* `places` has a cell for each place of a patch. */
static void choose_place(attempt *tried, const st_shape *places) {
    st_random random = tried->random;
    tried->source.eye = (int32_t)st_random_below(&random, places->eyes);
    const st_level *level = &places->level[st_random_below(&random, places->levels)];
    tried->source.level = level->source;
    tried->source.row = (int32_t)st_random_below(&random, level->rows);
    tried->source.column = (int32_t)st_random_below(&random, level->columns);
}

static st_status find_places(const sampler *work, const st_shape *map, st_shape *places) {
    static const st_layer sampling_layer = {.label = "sampling"};
    if (map->features != work->features)
        return ST_FAIL(ST_INVALID, "the images differ in their number of features");
    *places = (st_shape){.eyes = map->eyes};
    return st_shape_of_windows(&sampling_layer, map, work->sampling->size, places);
}

static st_status judge(const sampler *work, const st_run *run, const st_map *map,
                       const st_patch *patches, attempt *attempts, int count) {
    const int size = work->sampling->size;
    ST_ARENA(memory, &st_host_heap);
    int32_t *active = st_arena_take(&memory, count, sizeof *active);
    int32_t *counted = st_arena_take(run->scratch, count, sizeof *counted);
    ST_TRY(memory.status);
    ST_TRY(run->scratch->status);
    const float threshold = st_float_below(work->sampling->threshold);
    ST_TRY(run->backend->map->count_active(map, patches, count, size, threshold, counted));
    ST_TRY(run->scratch->heap->download(active, counted, count * sizeof *active));
    for (int i = 0; i < count; i++)
        attempts[i].is_accepted = 4 * (int64_t)active[i] >= (int64_t)size * size;
    return ST_OK;
}

static st_status copy(const sampler *work, const st_run *run, const st_map *map,
                      const st_patch *patches, int count) {
    const struct st_map_kernels *kernels = run->backend->map;
    const int size = work->sampling->size;
    ST_TRY(kernels->copy_patches(map, map->activity, patches, count, size, work->activity));
    if (!work->disparity)
        return ST_OK;
    return kernels->copy_patches(map, map->disparity, patches, count, size, work->disparity);
}

static st_status sample_batch(const st_pass *pass, const st_batch *batch) {
    const sampler *work = pass->context;
    st_shape places = {0};
    ST_TRY(st_blame_item(pass->data, st_pass_item(pass, batch->position),
                         find_places(work, &batch->plan->output, &places)));
    st_map map;
    ST_TRY(st_plan_run(batch->plan, batch->run, &batch->input, &map));

    const int64_t *starts = work->starts + batch->position;
    attempt *attempts = work->attempts + starts[0];
    const int count = (int)(starts[map.images] - starts[0]);
    ST_ARENA(memory, &st_host_heap);
    st_patch *patches = st_arena_take(&memory, count, sizeof *patches);
    ST_TRY(memory.status);
    for (int i = 0, image = 0; i < count; i++) {
        image += starts[0] + i == starts[image + 1];
        choose_place(&attempts[i], &places);
        const st_patch_source *source = &attempts[i].source;
        patches[i] = (st_patch){image * places.eyes + source->eye, source->level, source->row,
                                source->column, attempts[i].sample};
    }
    const st_patch *uploaded =
        st_arena_upload(batch->run->scratch, patches, count, sizeof *patches);
    ST_TRY(batch->run->scratch->status);
    return work->activity ? copy(work, batch->run, &map, uploaded, count)
                          : judge(work, batch->run, &map, uploaded, attempts, count);
}

static int by_image(const void *a, const void *b) {
    const int64_t first = ((const attempt *)a)->source.image;
    const int64_t second = ((const attempt *)b)->source.image;
    return (first > second) - (first < second);
}

/* Judges or copies all the attempts, and leaves them sorted by image. */
static st_status make_attempts(sampler work, attempt *attempts, int64_t count) {
    qsort(attempts, count, sizeof *attempts, by_image);
    ST_ARENA(memory, &st_host_heap);
    int64_t *items = st_arena_take(&memory, count, sizeof *items);
    int64_t *starts = st_arena_take(&memory, count + 1, sizeof *starts);
    ST_TRY(memory.status);
    int64_t item_count = 0;
    for (int64_t i = 0; i < count; i++) {
        if (i == 0 || attempts[i].source.image != attempts[i - 1].source.image) {
            items[item_count] = attempts[i].source.image;
            starts[item_count++] = i;
        }
    }
    starts[item_count] = count;
    work.attempts = attempts;
    work.starts = starts;
    return st_pass_run(&(st_pass){
        .chain = work.chain,
        .data = work.data,
        .items = items,
        .count = item_count,
        .work = sample_batch,
        .context = &work,
    });
}

/* Makes `count` more attempts, numbered from `first`, at each of the `missing` samples. */
static st_status search_round(const sampler *work, int first, int count, attempt *found,
                              int64_t *missing) {
    ST_ARENA(memory, &st_host_heap);
    attempt *attempts = st_arena_take(&memory, *missing * count, sizeof *attempts);
    ST_TRY(memory.status);
    int64_t made = 0;
    for (int64_t sample = 0; sample < work->sampling->count; sample++)
        for (int i = 0; found[sample].number == NOT_FOUND && i < count; i++)
            attempts[made++] = start_attempt(work, sample, first + i);
    ST_TRY(make_attempts(*work, attempts, made));

    for (const attempt *tried = attempts; tried < attempts + made; tried++) {
        attempt *best = &found[tried->sample];
        if (tried->is_accepted && (best->number == NOT_FOUND || tried->number < best->number)) {
            *missing -= best->number == NOT_FOUND;
            *best = *tried;
        }
    }
    return ST_OK;
}

/* Each round makes twice the attempts of the last, so the passes over the images stay few. */
static st_status find_active(const sampler *work, attempt *found) {
    const int64_t wanted = work->sampling->count;
    for (int64_t sample = 0; sample < wanted; sample++)
        found[sample].number = NOT_FOUND;
    int64_t missing = wanted;
    for (int made = 0; missing > 0; made = 2 * made + 1) {
        if (made >= MOST_ATTEMPTS || (missing == wanted && made * wanted >= HOPELESS_ATTEMPTS))
            return ST_FAIL(ST_INVALID,
                           "only %" PRId64 " of %" PRId64 " patches were found in %d attempts at "
                           "each: too little of these images is active above threshold = %g; use "
                           "images with more contrast, or a lower threshold",
                           wanted - missing, wanted, made, work->sampling->threshold);
        ST_TRY(search_round(work, made, made + 1, found, &missing));
    }
    return ST_OK;
}

st_status st_chain_sample(st_chain *chain, const st_dataset *data, const st_sampling *sampling,
                          st_patch_source *sources, st_tensor **activity, st_tensor **disparity) {
    const int64_t count = sampling->count;
    if (count < 1 || count > INT32_MAX || sampling->size < 1)
        return ST_FAIL(ST_INVALID, "sampling takes a count and a size of 1 or more");
    st_shape image, map;
    ST_TRY(st_item_shapes(chain, data, 0, &image, &map));
    if (map.levels == 0)
        return ST_FAIL(ST_INVALID, "patches are taken from a map, but the chain gives a vector");

    const int64_t sides[] = {count, map.features, sampling->size, sampling->size};
    ST_TENSOR(copied_activity);
    ST_TENSOR(copied_disparity);
    ST_TRY(st_tensor_new(chain->device, 4, sides, &copied_activity));
    if (map.has_disparity)
        ST_TRY(st_tensor_new(chain->device, 4, sides, &copied_disparity));
    ST_ARENA(memory, &st_host_heap);
    attempt *found = st_arena_take(&memory, count, sizeof *found);
    ST_TRY(memory.status);

    sampler work = {.chain = chain, .data = data, .sampling = sampling, .features = map.features};
    for (int64_t sample = 0; sample < count; sample++)
        found[sample] = start_attempt(&work, sample, 0);
    if (sampling->active_only)
        ST_TRY(find_active(&work, found));
    work.activity = copied_activity->data;
    work.disparity = copied_disparity ? copied_disparity->data : NULL;
    ST_TRY(make_attempts(work, found, count));

    for (int64_t i = 0; sources && i < count; i++)
        sources[found[i].sample] = found[i].source;
    *activity = st_tensor_move(&copied_activity);
    *disparity = st_tensor_move(&copied_disparity);
    return ST_OK;
}
