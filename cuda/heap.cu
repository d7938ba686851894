/* The card's memory, and copies to and from it.
 *
 * Only pinned memory can be copied while the host goes on, so each thread passes its data through
 * a pinned ring of its own. The ring is cut into segments with one event each: most uploads then
 * cost one memcpy and one call of the driver, whose lock all threads share. */
#include "heap.cuh"

#include <string.h>

#include "runtime.cuh"

constexpr int SEGMENTS = 4;
constexpr int SEGMENT_BYTES = 1 << 20;
constexpr int COPY_ALIGNMENT = 256;

struct pinned_ring {
    char *memory;
    cudaEvent_t copied[SEGMENTS]; /* follows the last copy of each segment that has been left */
    int segment;                  /* the one being filled */
    size_t used;                  /* bytes of it */

    ~pinned_ring() {
        if (!memory)
            return;
        (void)cudaFreeHost(memory); /* waits for the copies */
        for (cudaEvent_t event : copied)
            (void)cudaEventDestroy(event);
    }
};

static thread_local pinned_ring ring;

static st_status open_ring() {
    if (ring.memory)
        return ST_OK;
    for (cudaEvent_t &event : ring.copied)
        if (!event)
            ST_TRY(check(cudaEventCreateWithFlags(&event, cudaEventDisableTiming)));
    void *memory;
    ST_TRY(check(cudaMallocHost(&memory, SEGMENTS * SEGMENT_BYTES)));
    ring.memory = (char *)memory;
    return ST_OK;
}

static char *segment_start(int segment) {
    return ring.memory + (size_t)segment * SEGMENT_BYTES;
}

static st_status copy_as(cudaMemcpyKind kind, void *target, const void *source, size_t bytes) {
    return check(cudaMemcpyAsync(target, source, bytes, kind, cudaStreamPerThread));
}

static st_status synchronize() {
    /* No copy will be left, so the part of the ring that is in the cache can be used again. */
    ring.used = 0;
    return check(cudaStreamSynchronize(cudaStreamPerThread));
}

/* Pinned room for up to a segment, which no queued copy reads. */
static st_status take_room(size_t bytes, char **room) {
    if (ring.used + bytes > SEGMENT_BYTES) {
        ST_TRY(check(cudaEventRecord(ring.copied[ring.segment], cudaStreamPerThread)));
        ring.segment = (ring.segment + 1) % SEGMENTS;
        ring.used = 0;
        ST_TRY(check(cudaEventSynchronize(ring.copied[ring.segment])));
    }
    *room = segment_start(ring.segment) + ring.used;
    ring.used += st_round_up(bytes, COPY_ALIGNMENT);
    return ST_OK;
}

static st_status upload(void *target, const void *host_source, size_t bytes) {
    ST_TRY(open_ring());
    for (size_t done = 0; done < bytes; done += SEGMENT_BYTES) {
        const size_t piece = st_min(bytes - done, SEGMENT_BYTES);
        char *room;
        ST_TRY(take_room(piece, &room));
        memcpy(room, (const char *)host_source + done, piece);
        ST_TRY(copy_as(cudaMemcpyHostToDevice, (char *)target + done, room, piece));
    }
    return ST_OK;
}

/* The card fills the next segments while the host empties one. Uploads that still read the ring
 * are ahead in the stream, so all of it is free to use. */
static st_status download(void *host_target, const void *source, size_t bytes) {
    ST_TRY(open_ring());
    const int64_t pieces = st_parts(bytes, SEGMENT_BYTES);
    const auto size_of = [=](int64_t piece) {
        return st_min(bytes - piece * SEGMENT_BYTES, SEGMENT_BYTES);
    };
    for (int64_t queued = 0, piece = 0; piece < pieces; piece++) {
        for (; queued < st_min(piece + SEGMENTS, pieces); queued++) {
            ST_TRY(copy_as(cudaMemcpyDeviceToHost, segment_start(queued % SEGMENTS),
                           (const char *)source + queued * SEGMENT_BYTES, size_of(queued)));
            ST_TRY(check(cudaEventRecord(ring.copied[queued % SEGMENTS], cudaStreamPerThread)));
        }
        ST_TRY(check(cudaEventSynchronize(ring.copied[piece % SEGMENTS])));
        memcpy((char *)host_target + piece * SEGMENT_BYTES, segment_start(piece % SEGMENTS),
               size_of(piece));
    }
    return ST_OK;
}

static st_status copy(void *target, const void *source, size_t bytes) {
    return bytes > 0 ? copy_as(cudaMemcpyDeviceToDevice, target, source, bytes) : ST_OK;
}

static void *allocate(size_t bytes) {
    void *data;
    return check(cudaMalloc(&data, bytes)) == ST_OK ? data : nullptr;
}

static void release(void *data) {
    (void)cudaFree(data);
}

st_heap device_heap = {
    .name = "GPU",
    .cache_limit = 0,
    .allocate = allocate,
    .release = release,
    .upload = upload,
    .download = download,
    .copy = copy,
    .synchronize = synchronize,
};
