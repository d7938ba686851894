/* Random patches of maps.
 *
 * An attempt at a sample is a random image, eye, level and place, which follow from the numbers of
 * the sample and of the attempt alone. A sample is its first attempt that is accepted. Attempts
 * are sorted by image, so that one pass serves them all and no map is kept. */
#include <inttypes.h>
#include <stdlib.h>

#include "core/progress.h"
#include "core/random.h"
#include "core/tensor.h"
#include "plan/pass.h"

constexpr int MOST_ATTEMPTS = 2047;     /* at one sample */
constexpr int HOPELESS_ATTEMPTS = 2000; /* at all samples together, if none is accepted */
constexpr int NOT_FOUND = -1;

typedef struct {
    int64_t sample;
    int32_t number;
    bool is_accepted;
    st_random random; /* once it has chosen the image */
    st_patch_source source;
} attempt;

struct st_sampler {
    st_sampling sampling;
    int64_t images;
    st_device device;
    st_arena memory, round_memory;
    attempt *found;  /* by sample, until the last round sorts them by image */
    int64_t missing; /* samples with no accepted attempt */
    int attempts_each;
    int features; /* 0 until the first map is seen */
    st_tensor *activity, *disparity;

    bool is_copying; /* the last round copies patches, and those before it judge them */
    attempt *attempts;
    int64_t attempt_count, item_count;
    int64_t *items;
    int64_t *starts; /* the first attempt of each item, and then their count */
    int progress;    /* the task on which a pass counts them */
};

static attempt start_attempt(const st_sampler *work, int64_t sample, int number) {
    attempt made = {.sample = sample, .number = number};
    made.random = st_random_start(work->sampling.seed, work->sampling.stream, sample, number);
    made.source.image = st_random_below(&made.random, work->images);
    return made;
}

st_status st_sampler_new(const st_sampling *sampling, int64_t images, st_device device,
                         st_sampler **sampler) {
    if (sampling->count < 1 || sampling->count > INT32_MAX || sampling->size < 1 || images < 1)
        return ST_FAIL(ST_INVALID, "sampling takes images, and a count and a size of 1 or more");
    ST_ARENA(memory, &st_host_heap);
    st_sampler *made = st_arena_take(&memory, 1, sizeof *made);
    attempt *found = st_arena_take(&memory, sampling->count, sizeof *found);
    ST_TRY(memory.status);
    *made = (st_sampler){
        .sampling = *sampling,
        .images = images,
        .device = device,
        .memory = memory,
        .round_memory = {.heap = &st_host_heap},
        .found = found,
        .missing = sampling->active_only ? sampling->count : 0,
    };
    for (int64_t sample = 0; sample < sampling->count; sample++)
        found[sample] = start_attempt(made, sample, sampling->active_only ? NOT_FOUND : 0);
    memory.blocks = nullptr;
    *sampler = made;
    return ST_OK;
}

void st_sampler_free(st_sampler *sampler) {
    if (!sampler)
        return;
    st_tensor_free(sampler->activity);
    st_tensor_free(sampler->disparity);
    st_arena_free(&sampler->round_memory);
    st_arena memory = sampler->memory;
    st_arena_free(&memory);
}

/* ---- Rounds ---- */

static void keep_accepted(st_sampler *work) {
    for (int64_t i = 0; i < work->attempt_count; i++) {
        const attempt *tried = &work->attempts[i];
        attempt *best = &work->found[tried->sample];
        if (tried->is_accepted && (best->number == NOT_FOUND || tried->number < best->number)) {
            work->missing -= best->number == NOT_FOUND;
            *best = *tried;
        }
    }
    work->attempt_count = 0;
}

/* Each round makes twice the attempts of the last, so the passes over the images stay few. */
static st_status attempt_missing(st_sampler *work, attempt **attempts, int64_t *count) {
    const int64_t wanted = work->sampling.count;
    const int made = work->attempts_each;
    if (made >= MOST_ATTEMPTS || (work->missing == wanted && made * wanted >= HOPELESS_ATTEMPTS))
        return ST_FAIL(ST_INVALID,
                       "only %" PRId64 " of %" PRId64 " patches were found in %d attempts at "
                       "each: too little of these images is active above threshold = %g; use "
                       "images with more contrast, or a lower threshold",
                       wanted - work->missing, wanted, made, work->sampling.threshold);
    *attempts = st_arena_take(&work->round_memory, work->missing * (made + 1), sizeof **attempts);
    ST_TRY(work->round_memory.status);
    *count = 0;
    for (int64_t sample = 0; sample < wanted; sample++)
        for (int i = 0; work->found[sample].number == NOT_FOUND && i <= made; i++)
            (*attempts)[(*count)++] = start_attempt(work, sample, made + i);
    return ST_OK;
}

static int by_image(const void *a, const void *b) {
    const int64_t first = ((const attempt *)a)->source.image;
    const int64_t second = ((const attempt *)b)->source.image;
    return (first > second) - (first < second);
}

static st_status list_by_image(st_sampler *work, attempt *attempts, int64_t count) {
    work->items = st_arena_take(&work->round_memory, count, sizeof *work->items);
    work->starts = st_arena_take(&work->round_memory, count + 1, sizeof *work->starts);
    ST_TRY(work->round_memory.status);
    qsort(attempts, count, sizeof *attempts, by_image);
    for (int64_t i = 0; i < count; i++) {
        if (i == 0 || attempts[i].source.image != attempts[i - 1].source.image) {
            work->items[work->item_count] = attempts[i].source.image;
            work->starts[work->item_count++] = i;
        }
    }
    work->starts[work->item_count] = count;
    work->attempts = attempts;
    work->attempt_count = count;
    return ST_OK;
}

st_status st_sampler_next_round(st_sampler *sampler, int64_t *count) {
    sampler->item_count = 0;
    if (!sampler->is_copying) {
        keep_accepted(sampler);
        st_arena_free(&sampler->round_memory);
        attempt *attempts = sampler->found;
        int64_t attempt_count = sampler->sampling.count;
        if (sampler->missing > 0)
            ST_TRY(attempt_missing(sampler, &attempts, &attempt_count));
        ST_TRY(list_by_image(sampler, attempts, attempt_count));
        sampler->attempts_each = 2 * sampler->attempts_each + 1;
        sampler->is_copying = sampler->missing == 0;
    }
    *count = sampler->item_count;
    return ST_OK;
}

st_status st_sampler_take(st_sampler *sampler, st_patch_source *sources, st_tensor **activity,
                          st_tensor **disparity) {
    if (!sampler->is_copying || sampler->item_count > 0 || !sampler->activity)
        return ST_FAIL(ST_INVALID, "the sampler has no patches to hand over");
    for (int64_t i = 0; sources && i < sampler->sampling.count; i++)
        sources[sampler->found[i].sample] = sampler->found[i].source;
    *activity = st_tensor_move(&sampler->activity);
    *disparity = st_tensor_move(&sampler->disparity);
    return ST_OK;
}

/* ---- Maps ---- */

/* The first map decides what the patches hold. */
static st_status make_room(st_sampler *work, const st_shape *map) {
    if (map->levels == 0)
        return ST_FAIL(ST_INVALID, "patches are taken from a map, but the chain gives a vector");
    const int size = work->sampling.size;
    const int64_t sides[] = {work->sampling.count, map->features, size, size};
    if (!work->activity)
        ST_TRY(st_tensor_new(work->device, 4, sides, &work->activity));
    if (map->has_disparity)
        ST_TRY(st_tensor_new(work->device, 4, sides, &work->disparity));
    work->features = map->features;
    return ST_OK;
}

/* `places` gets a cell for each place of a patch. */
static st_status find_places(const st_sampler *work, const st_shape *map, st_shape *places) {
    static const st_layer sampling_layer = {.label = "sampling"};
    if (map->features != work->features || map->has_disparity != (work->disparity != nullptr))
        return ST_FAIL(ST_INVALID, "the images differ in their number of features");
    *places = (st_shape){
        .eyes = map->eyes, .base_rows = map->base_rows, .base_columns = map->base_columns};
    return st_shape_of_windows(&sampling_layer, map, work->sampling.size, places);
}

static double share_of_base(int cell, int cells, double spacing, int base) {
    return 0.5 + (cell - (cells - 1) / 2.0) * spacing / base;
}

static void choose_place(attempt *tried, const st_shape *places) {
    st_random random = tried->random;
    st_patch_source *source = &tried->source;
    source->eye = (int32_t)st_random_below(&random, places->eyes);
    const st_level *level = &places->level[st_random_below(&random, places->levels)];
    source->level = level->source;
    source->row = (int32_t)st_random_below(&random, level->rows);
    source->column = (int32_t)st_random_below(&random, level->columns);
    source->y = share_of_base(source->row, level->rows, level->spacing, places->base_rows);
    source->x = share_of_base(source->column, level->columns, level->spacing, places->base_columns);
}

static st_status judge(const st_sampler *work, const st_run *run, const st_map *map,
                       const st_patch *patches, attempt *attempts, int count) {
    const int size = work->sampling.size;
    ST_ARENA(memory, &st_host_heap);
    int32_t *active = st_arena_take(&memory, count, sizeof *active);
    int32_t *counted = st_arena_take(run->scratch, count, sizeof *counted);
    ST_TRY(memory.status);
    ST_TRY(run->scratch->status);
    const float threshold = st_float_below(work->sampling.threshold);
    ST_TRY(run->backend->map->count_active(map, patches, count, size, threshold, counted));
    ST_TRY(run->scratch->heap->download(active, counted, count * sizeof *active));
    for (int i = 0; i < count; i++)
        attempts[i].is_accepted = 4 * (int64_t)active[i] >= (int64_t)size * size;
    return ST_OK;
}

static st_status copy(const st_sampler *work, const st_run *run, const st_map *map,
                      const st_patch *patches, int count) {
    const struct st_map_kernels *kernels = run->backend->map;
    const int size = work->sampling.size;
    ST_TRY(kernels->copy_patches(map, map->activity, patches, count, size, work->activity->data));
    if (!work->disparity)
        return ST_OK;
    return kernels->copy_patches(map, map->disparity, patches, count, size, work->disparity->data);
}

/* Judges or copies the attempts at the images of `map`, which start at a position in the round. */
static st_status sample_map(const st_sampler *work, int64_t position, const st_run *run,
                            const st_map *map) {
    st_shape places;
    ST_TRY(find_places(work, &map->shape, &places));
    const int64_t *starts = work->starts + position;
    attempt *attempts = work->attempts + starts[0];
    const int count = (int)(starts[map->images] - starts[0]);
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
    const st_patch *uploaded = st_arena_upload(run->scratch, patches, count, sizeof *patches);
    ST_TRY(run->scratch->status);
    return work->is_copying ? copy(work, run, map, uploaded, count)
                            : judge(work, run, map, uploaded, attempts, count);
}

static st_status sample_batch(const st_pass *pass, const st_batch *batch) {
    st_map map;
    ST_TRY(st_plan_run(batch->plan, batch->run, &batch->input, &map));
    const st_sampler *work = pass->context;
    ST_TRY(st_blame_item(pass->data, st_pass_item(pass, batch->position),
                         sample_map(work, batch->position, batch->run, &map)));
    st_progress_advance(work->progress, map.images);
    return ST_OK;
}

st_status st_sampler_run(st_sampler *sampler, st_chain *chain, const st_dataset *data) {
    if (chain->device != sampler->device || st_dataset_size(data) != sampler->images)
        return ST_FAIL(ST_INVALID, "the sampler was made for another device or dataset");
    if (sampler->features == 0) {
        st_shape image, map;
        ST_TRY(st_item_shapes(chain, data, 0, &image, &map));
        ST_TRY(make_room(sampler, &map));
    }
    sampler->progress = st_progress_innermost();
    return st_pass_run(&(st_pass){
        .chain = chain,
        .data = data,
        .items = sampler->items,
        .count = sampler->item_count,
        .work = sample_batch,
        .context = sampler,
    });
}

int64_t st_sampler_image(const st_sampler *sampler, int64_t position) {
    return position >= 0 && position < sampler->item_count ? sampler->items[position] : -1;
}

st_status st_sampler_show(st_sampler *sampler, int64_t position, const st_shape *shape,
                          const st_tensor *activity, const st_tensor *disparity) {
    if (st_sampler_image(sampler, position) < 0)
        return ST_FAIL(ST_INVALID, "the sampler's round has no such position");
    st_map map = {.images = 1, .all_features = shape->features, .shape = *shape};
    map.shape.has_disparity = disparity != nullptr;
    ST_TENSOR(held_activity);
    ST_TENSOR(held_disparity);
    ST_TRY(st_map_hold(&map, activity, sampler->device, &held_activity));
    map.activity = held_activity->data;
    if (disparity) {
        ST_TRY(st_map_hold(&map, disparity, sampler->device, &held_disparity));
        map.disparity = held_disparity->data;
    }
    if (sampler->features == 0)
        ST_TRY(make_room(sampler, &map.shape));
    ST_ARENA(scratch, held_activity->backend->hardware->heap);
    const st_run run = {.backend = held_activity->backend, .scratch = &scratch};
    return sample_map(sampler, position, &run, &map);
}
