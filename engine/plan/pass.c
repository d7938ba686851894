#include "plan/pass.h"

#include <pthread.h>
#include <string.h>

#include "core/parallel.h"
#include "core/tensor.h"
#include "data/dataset.h"

/* Images that need more than this are taken one at a time, with all threads at work on each. */
constexpr int LARGE_IMAGE_BYTES = 256 << 20;

typedef struct {
    const st_pass *pass;
    int64_t share;   /* how many items a thread takes at once */
    double *seconds; /* by thread, as in the pass; or nullptr */
} shared_pass;

/* A thread's items, read into memory. */
typedef struct {
    int64_t position;
    int count, eyes;
    st_tensor **views; /* by item and eye */
} item_group;

int64_t st_pass_item(const st_pass *pass, int64_t position) {
    return pass->items ? pass->items[position] : pass->first + position;
}

st_item_name st_item_describe(const st_dataset *data, int64_t item) {
    st_item_name name;
    st_dataset_describe(data, item, name.text, sizeof name.text);
    return name;
}

st_status st_blame_item(const st_dataset *data, int64_t item, st_status status) {
    if (status != ST_INVALID)
        return status;
    return ST_FAIL(status, "%s: %s", st_item_describe(data, item).text, st_error());
}

static st_status shape_of(const st_tensor *image, int eyes, st_shape *shape) {
    return st_shape_of_image(eyes, image->shape[0], image->shape[1], image->shape[2], shape);
}

st_status st_item_shapes(const st_chain *chain, const st_dataset *data, int64_t item,
                         st_shape *input, st_shape *output) {
    if (item < 0 || item >= st_dataset_size(data))
        return ST_FAIL(ST_INVALID, "the dataset has too few images");
    ST_TENSOR(image);
    ST_TRY(st_dataset_read(data, item, 0, &image));
    ST_TRY(st_blame_item(data, item, shape_of(image, st_dataset_eyes(data), input)));
    return st_blame_item(data, item, st_chain_shape(chain, input, output));
}

static st_status read_group(const st_pass *pass, const item_group *group) {
    for (int64_t i = 0; i < group->count; i++) {
        const int64_t item = st_pass_item(pass, group->position + i);
        st_tensor **views = group->views + i * group->eyes;
        ST_TRY(st_check_interrupt());
        ST_TRY(st_dataset_read_item(pass->data, item, group->eyes, views));
        if (group->eyes == 2)
            ST_TRY(st_dataset_check_eyes(pass->data, item, views[0], views[1]));
    }
    return ST_OK;
}

static item_group part_of(const item_group *group, int first, int count) {
    st_tensor **views = group->views + (int64_t)first * group->eyes;
    return (item_group){group->position + first, count, group->eyes, views};
}

static st_status copy_to(const st_backend *backend, float *target, const st_tensor *source,
                         size_t bytes) {
    if (source->backend == backend)
        return backend->hardware->heap->copy(target, source->data, bytes);
    if (st_tensor_device(source) == ST_CPU)
        return backend->hardware->heap->upload(target, source->data, bytes);
    return source->backend->hardware->heap->download(target, source->data, bytes);
}

/* Brings the images together on the device. Those that lie side by side go in one copy, and a
 * batch that is already whole is used where it is. */
static st_status gather(const item_group *group, st_run *run, st_map *map) {
    const int views = st_map_views(map);
    const int64_t units = st_map_view_units(map);
    for (int first = 0, end = 1; first < views; first = end++) {
        const st_tensor *source = group->views[first];
        while (end < views && group->views[end]->storage == source->storage &&
               group->views[end]->data == source->data + (end - first) * units)
            end++;
        if (end - first == views && source->backend == run->backend) {
            map->activity = source->data;
            return ST_OK;
        }
        if (first == 0)
            map->activity = st_arena_take(run->scratch, views * units, sizeof(float));
        ST_TRY(run->scratch->status);
        ST_TRY(copy_to(run->backend, map->activity + first * units, source,
                       (end - first) * units * sizeof(float)));
    }
    return ST_OK;
}

static st_status check_values(const st_pass *pass, const st_batch *batch) {
    const st_map *map = &batch->input;
    int32_t findings[ST_MOST_IMAGES];
    ST_TRY(st_chain_inspect(pass->chain, batch->run->scratch, map->activity, map->images,
                            st_map_units(map) / map->images, findings));
    for (int i = 0; i < map->images; i++)
        ST_TRY(st_blame_item(pass->data, st_pass_item(pass, batch->position + i),
                             st_chain_check_findings(pass->chain, &map->shape, findings[i])));
    return ST_OK;
}

static st_status run_batch(const st_pass *pass, const st_plan *plan, const item_group *group,
                           double *seconds) {
    const double start = st_clock();
    ST_ARENA(scratch, plan->backend->hardware->heap);
    st_run run = {.backend = plan->backend, .scratch = &scratch};
    st_batch batch = {
        .position = group->position,
        .plan = plan,
        .run = &run,
        .input = {.images = group->count,
                  .all_features = plan->input.features,
                  .shape = plan->input},
    };
    ST_TRY(gather(group, &run, &batch.input));
    ST_TRY(check_values(pass, &batch));
    if (seconds) {
        run.seconds = seconds + 1;
        run.charged_until = st_clock();
        seconds[0] += run.charged_until - start;
    }
    ST_TRY(pass->work(pass, &batch));
    return scratch.heap->synchronize();
}

/* How many items at the start of the group have the size of the first. */
static int count_alike(const item_group *group) {
    const int64_t *sides = group->views[0]->shape;
    int count = 1;
    while (count < group->count &&
           memcmp(group->views[(int64_t)count * group->eyes]->shape, sides, 3 * sizeof *sides) == 0)
        count++;
    return count;
}

static st_status plan_for(const st_pass *pass, const item_group *group) {
    st_shape shape;
    st_status status = shape_of(group->views[0], group->eyes, &shape);
    if (status == ST_OK)
        status = st_chain_update_plans(pass->chain, &shape);
    return st_blame_item(pass->data, st_pass_item(pass, group->position), status);
}

/* Runs as many of the first items as make one batch, and leaves `batch` at those. */
static st_status run_first(const st_pass *pass, item_group *batch, double *seconds) {
    ST_TRY(plan_for(pass, batch));
    batch->count = (int)st_min(count_alike(batch), st_chain_batch_size(pass->chain));
    return run_batch(pass, &pass->chain->plans[st_thread_index()], batch, seconds);
}

/* A batch that does not fit in memory is halved. If one image does not, the room may only be taken
 * by other threads' batches, so it is tried again once they have ended. */
static st_status run_group(const st_pass *pass, const item_group *group, double *seconds) {
    static pthread_rwlock_t room = PTHREAD_RWLOCK_INITIALIZER;
    int limit = group->count;
    bool is_alone = false;
    for (int done = 0; done < group->count;) {
        item_group batch = part_of(group, done, (int)st_min(limit, group->count - done));
        if (is_alone)
            pthread_rwlock_wrlock(&room);
        else
            pthread_rwlock_rdlock(&room);
        const st_status status = run_first(pass, &batch, seconds);
        pthread_rwlock_unlock(&room);
        if (status == ST_OK)
            done += batch.count;
        else if (status != ST_NO_MEMORY || is_alone)
            return status;
        else if (batch.count > 1)
            limit = batch.count / 2;
        else
            is_alone = true;
    }
    return ST_OK;
}

static int account_count(const st_pass *pass) {
    return 1 + pass->chain->layers.count + (pass->chain->branches != nullptr);
}

static st_status take_share(const void *job, int64_t index, void *) {
    const shared_pass *shared = job;
    const st_pass *pass = shared->pass;
    double *seconds = shared->seconds;
    if (seconds)
        seconds += (int64_t)st_thread_index() * account_count(pass);

    st_tensor *views[2 * ST_MOST_IMAGES];
    const int64_t position = index * shared->share;
    const int count = (int)st_min(shared->share, pass->count - position);
    const item_group group = {position, count, st_dataset_eyes(pass->data), views};
    for (int view = 0; view < count * group.eyes; view++)
        views[view] = nullptr;

    const double start = st_clock();
    st_status status = read_group(pass, &group);
    if (seconds)
        seconds[0] += st_clock() - start;
    if (status == ST_OK)
        status = run_group(pass, &group, seconds);
    for (int view = 0; view < count * group.eyes; view++)
        st_tensor_free(views[view]);
    return status;
}

/* Threads share out the items if there are enough, and otherwise the work on each. */
static st_status divide(shared_pass *shared) {
    const st_pass *pass = shared->pass;
    if (pass->count == 1)
        return take_share(shared, 0, nullptr);
    st_shape input, output;
    ST_TRY(st_item_shapes(pass->chain, pass->data, st_pass_item(pass, 0), &input, &output));
    ST_TRY(st_chain_update_plans(pass->chain, &input));

    const bool too_few = pass->chain->device == ST_CPU && 2 * pass->count <= st_threads();
    if (too_few || st_chain_bytes_per_image(pass->chain) > LARGE_IMAGE_BYTES) {
        for (int64_t index = 0; index < pass->count; index++)
            ST_TRY(take_share(shared, index, nullptr));
        return ST_OK;
    }
    const int64_t per_thread = st_parts(pass->count, st_threads());
    shared->share = st_parts(per_thread, st_parts(per_thread, st_chain_batch_size(pass->chain)));
    return st_parallel_for(st_parts(pass->count, shared->share), 0, take_share, shared);
}

/* Threads overlap, so their times are scaled to add up to the time that really passed. */
static st_status profile(shared_pass *shared) {
    const int accounts = account_count(shared->pass);
    const int64_t entries = (int64_t)st_threads() * accounts;
    ST_ARENA(memory, &st_host_heap);
    shared->seconds = st_arena_take_zeros(&memory, entries, sizeof(double));
    ST_TRY(memory.status);

    const double start = st_clock();
    ST_TRY(divide(shared));
    const double elapsed = st_clock() - start;
    double total = 0;
    for (int64_t i = 0; i < entries; i++)
        total += shared->seconds[i];
    for (int64_t i = 0; total > 0 && i < entries; i++)
        shared->pass->seconds[i % accounts] += shared->seconds[i] / total * elapsed;
    return ST_OK;
}

st_status st_pass_run(const st_pass *pass) {
    if (pass->count == 0)
        return ST_OK;
    ST_TRY(st_chain_open_plans(pass->chain));
    /* The other threads have queues of their own, which would not wait for this one's. */
    ST_TRY(pass->chain->backend->hardware->heap->synchronize());
    shared_pass shared = {.pass = pass, .share = 1};
    return pass->seconds ? profile(&shared) : divide(&shared);
}
