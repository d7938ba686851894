/* Folders of shards store these digests, so they must stay the same from release to release. */
#include "data/digest.h"

#include <errno.h>
#include <stdio.h>
#include <string.h>
#include <xxhash.h>

#include "core/parallel.h"
#include "data/dataset.h"
#include "io/input.h"

constexpr int BYTES_A_READ = 1 << 16;

static st_digest digest_of(XXH128_hash_t hash) {
    XXH128_canonical_t canonical;
    XXH128_canonicalFromHash(&canonical, hash);
    st_digest digest;
    memcpy(digest.bytes, canonical.digest, sizeof digest.bytes);
    return digest;
}

st_digest st_bytes_digest(const void *bytes, size_t count) {
    return digest_of(XXH3_128bits(bytes, count));
}

st_status st_tensor_digest(const st_tensor *tensor, st_digest *digest) {
    ST_TENSOR(on_host);
    ST_TRY(st_tensor_contiguous(tensor, ST_CPU, &on_host));
    const st_digest parts[] = {
        st_bytes_digest(on_host->shape, on_host->dims * sizeof *on_host->shape),
        st_bytes_digest(on_host->data, st_tensor_count(on_host) * sizeof *on_host->data),
    };
    *digest = st_bytes_digest(parts, sizeof parts);
    return ST_OK;
}

static st_status add_file(const char *path, XXH3_state_t *state) {
    ST_TRY(st_check_is_file(path));
    FILE *file = fopen(path, "rbe");
    if (!file)
        return ST_FAIL(ST_FILE_ERROR, "%s", strerror(errno));
    char bytes[BYTES_A_READ];
    while (!feof(file) && !ferror(file))
        XXH3_128bits_update(state, bytes, fread(bytes, 1, sizeof bytes, file));
    const st_status status = ferror(file) ? ST_FAIL(ST_FILE_ERROR, "%s", strerror(errno)) : ST_OK;
    (void)fclose(file);
    return status;
}

st_status st_file_digest(const char *path, const double *settings, int count, st_digest *digest) {
    XXH3_state_t *state = XXH3_createState();
    if (!state)
        return ST_FAIL(ST_NO_MEMORY, "out of memory");
    XXH3_128bits_reset(state);
    XXH3_128bits_update(state, settings, count * sizeof *settings);
    const st_status status = st_about_reading(path, add_file(path, state));
    if (status == ST_OK)
        *digest = digest_of(XXH3_128bits_digest(state));
    XXH3_freeState(state);
    return status;
}

st_status st_view_digest(const st_dataset *data, int64_t index, int eye, st_digest *digest) {
    if (data->source->digest)
        return data->source->digest(data, index, eye, digest);
    ST_TENSOR(image);
    ST_TRY(st_dataset_read(data, index, eye, &image));
    return st_tensor_digest(image, digest);
}

typedef struct {
    const st_dataset *data;
    int64_t first;
    st_digest *views; /* by item and eye */
} digesting;

static st_status digest_view(const void *job, int64_t view, void *) {
    const digesting *work = job;
    const int eyes = work->data->eyes;
    return st_view_digest(work->data, work->first + view / eyes, (int)(view % eyes),
                          &work->views[view]);
}

st_status st_dataset_digest(const st_dataset *data, int64_t first, int64_t count,
                            st_digest *digest) {
    if (first < 0 || count < 1 || count > data->size - first)
        return ST_FAIL(ST_INVALID, "the items to digest are not all in the dataset");
    ST_ARENA(memory, &st_host_heap);
    const int64_t views = count * data->eyes;
    const digesting work = {data, first, st_arena_take(&memory, views, sizeof(st_digest))};
    ST_TRY(memory.status);
    ST_TRY(st_parallel_for(views, 0, digest_view, &work));
    *digest = st_bytes_digest(work.views, views * sizeof(st_digest));
    return ST_OK;
}
