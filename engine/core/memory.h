/* All large memory comes through here, so that it is counted, reused and checked for overflow. */
#pragma once

#include "core/status.h"

#ifdef __cplusplus
extern "C" {
#endif

/* Where memory lives: on the host, on a device, or pinned for copies between them. */
typedef struct {
    const char *name;
    size_t cache_limit;              /* the most freed bytes that a thread keeps for reuse */
    void *(*allocate)(size_t bytes); /* aligned to ST_MARGIN; nullptr if there is no room */
    void (*release)(void *data);

    /* `upload` returns once its source may be reused, and `download` once its target is filled. */
    st_status (*upload)(void *target, const void *host_source, size_t bytes);
    st_status (*download)(void *host_target, const void *source, size_t bytes);
    st_status (*copy)(void *target, const void *source, size_t bytes);

    /* Work on a device is queued in order, one queue a thread. This waits for the caller's. */
    st_status (*synchronize)(void);
} st_heap;

extern const st_heap st_host_heap;

/* The machine's memory and swap. */
double st_host_bytes(void);

/* Blocks are aligned to this many bytes, and as many before and after a block may be read, so that
 * a vector load can hang over the end of an array. */
constexpr int ST_MARGIN = 64;

typedef struct st_block {
    void *data;
    size_t capacity;
    const st_heap *heap;
    struct st_block *next;
} st_block;

/* Room for `count` items of `size` bytes, not cleared. */
st_status st_block_new(const st_heap *heap, int64_t count, size_t size, st_block **block);

/* Waits first for the work that the calling thread has queued on the block's device. */
void st_block_free(st_block *block);

/* Blocks that are freed together. A failure sticks, so that several takes need one check:
 *
 *     ST_ARENA(scratch, &st_host_heap);
 *     double *sums = st_arena_take(&scratch, rows, sizeof *sums);
 *     int *order = st_arena_take(&scratch, rows, sizeof *order);
 *     ST_TRY(scratch.status); */
typedef struct {
    const st_heap *heap;
    st_block *blocks;
    st_status status;
} st_arena;

/* Declares an arena that is freed when it goes out of scope. */
#define ST_ARENA(name, heap)                                                                       \
    [[gnu::cleanup(st_arena_free)]] st_arena name = {(heap), nullptr, ST_OK}

void *st_arena_take(st_arena *arena, int64_t count, size_t size);

/* The same, cleared. For the host's heap alone. */
void *st_arena_take_zeros(st_arena *arena, int64_t count, size_t size);

/* Takes room for an array of the host's, and fills it. */
void *st_arena_upload(st_arena *arena, const void *values, int64_t count, size_t size);

/* Leaves the arena empty and ready for use. */
void st_arena_free(st_arena *arena);

#ifdef __cplusplus
}
#endif
