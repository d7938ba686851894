/* Another dataset's images, kept in memory. They are packed by item and eye, as a batch is, into a
 * few large tensors: a device is slow to allocate many small ones. */
#include <string.h>

#include "core/integer.h"
#include "core/parallel.h"
#include "core/progress.h"
#include "data/dataset.h"

/* Bounds the images that are held twice while a pack is made. */
constexpr int PACK_VALUES = 1 << 24;

typedef struct {
    st_dataset base;
    st_dataset *original;
    st_tensor **images; /* by item and eye */
} image_cache;

static st_status read_kept(const st_dataset *data, int64_t index, int eye, st_tensor **image) {
    const st_tensor *kept = ((const image_cache *)data)->images[index * data->eyes + eye];
    return st_tensor_contiguous(kept, st_tensor_device(kept), image);
}

static void describe_kept(const st_dataset *data, int64_t index, char *text, size_t capacity) {
    st_dataset_describe(((const image_cache *)data)->original, index, text, capacity);
}

static void destroy(st_dataset *data) {
    image_cache *cache = (image_cache *)data;
    for (int64_t view = 0; cache->images && view < data->size * data->eyes; view++)
        st_tensor_free(cache->images[view]);
    st_dataset_free(cache->original);
}

static const st_source source = {.read = read_kept, .describe = describe_kept, .destroy = destroy};

typedef struct {
    const image_cache *cache;
    int64_t first_item;
    int progress;
} reading;

static st_status read_original(const void *job, int64_t index, void *) {
    const reading *work = job;
    const st_dataset *original = work->cache->original;
    const int64_t item = work->first_item + index;
    st_tensor **images = work->cache->images + item * original->eyes;
    ST_TRY(st_dataset_read_item(original, item, original->eyes, images));
    st_progress_advance(work->progress, 1);
    return ST_OK;
}

/* Replaces each image by a view of one new tensor of all their `values`. */
static st_status pack(st_tensor **images, int64_t count, int64_t values, st_device device) {
    ST_TENSOR(packed);
    ST_TRY(st_tensor_new(device, 1, &values, &packed));
    int64_t offset = 0;
    for (int64_t i = 0; i < count; i++) {
        ST_TENSOR(run);
        ST_TENSOR(view);
        ST_TRY(st_tensor_narrow(packed, 0, offset, st_tensor_count(images[i]), &run));
        ST_TRY(st_tensor_reshape(run, images[i]->dims, images[i]->shape, &view));
        ST_TRY(st_tensor_copy(images[i], view));
        offset += st_tensor_count(view);
        st_tensor_free(images[i]);
        images[i] = st_tensor_move(&view);
    }
    return ST_OK;
}

static st_status fill(const image_cache *cache, st_device device) {
    const int eyes = cache->base.eyes;
    const int64_t views = cache->base.size * eyes;
    const int progress = st_progress_innermost();
    int64_t packed = 0;
    int64_t waiting_values = 0;
    int64_t count = 2 * (int64_t)st_threads();
    for (int64_t done = 0; done < views;) {
        count = st_min(count, views - done);
        const reading work = {cache, done / eyes, progress};
        ST_TRY(st_parallel_for(count / eyes, 0, read_original, &work));
        for (const int64_t end = done + count; done < end; done++)
            waiting_values += st_tensor_count(cache->images[done]);
        if (waiting_values >= PACK_VALUES || done == views) {
            ST_TRY(pack(cache->images + packed, done - packed, waiting_values, device));
            packed = done;
            waiting_values = 0;
        } else {
            count = st_round_up(done - packed, 2); /* doubling keeps the threads' waits few */
        }
    }
    return st_device_synchronize(device);
}

st_status st_dataset_cache(st_dataset *original, st_device device, st_dataset **data) {
    ST_TRY(st_device_open(device));
    ST_DATASET(made);
    ST_TRY(st_dataset_new(&source, original->size, original->eyes, sizeof(image_cache), &made));
    image_cache *cache = (image_cache *)made;
    cache->original = st_dataset_retain(original);
    const int64_t views = made->size * made->eyes;
    cache->images = (st_tensor **)st_arena_take(&made->memory, views, sizeof(st_tensor *));
    ST_TRY(made->memory.status);
    memset((void *)cache->images, 0, views * sizeof(st_tensor *));
    ST_TRY(fill(cache, device));
    *data = st_dataset_retain(made);
    return ST_OK;
}
