#include "core/memory.h"

#include <pthread.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <string.h>

#include "core/integer.h"

/* A search of the cache is linear, so it stays short. */
constexpr int MOST_CACHED_BLOCKS = 512;

#ifdef __SANITIZE_ADDRESS__
static const bool reuse_blocks = false; /* reuse would hide stale pointers and overruns */
#else
static const bool reuse_blocks = true;
#endif

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static st_block *cache; /* newest first */
static _Atomic int64_t live_bytes;
static int64_t peak_bytes, cached_bytes;

static void release_blocks(st_block *block) {
    while (block) {
        st_block *next = block->next;
        block->heap->release((char *)block->data - ST_MARGIN);
        free(block);
        block = next;
    }
}

/* Gives back a heap's oldest cached blocks until `limit` bytes or fewer are left. */
static void trim_cache(const st_heap *heap, size_t limit) {
    st_block *dropped = nullptr;
    size_t kept_bytes = 0;
    int kept_blocks = 0;
    pthread_mutex_lock(&lock);
    for (st_block **link = &cache; *link;) {
        st_block *block = *link;
        if (block->heap != heap) {
            link = &block->next;
        } else if (kept_bytes + block->capacity <= limit && kept_blocks < MOST_CACHED_BLOCKS) {
            kept_bytes += block->capacity;
            kept_blocks++;
            link = &block->next;
        } else {
            *link = block->next;
            cached_bytes -= (int64_t)block->capacity;
            block->next = dropped;
            dropped = block;
        }
    }
    pthread_mutex_unlock(&lock);
    release_blocks(dropped);
}

/* The newest cached block that wastes no more than a quarter. */
static st_block *reuse(const st_heap *heap, size_t bytes) {
    pthread_mutex_lock(&lock);
    st_block **link = &cache;
    for (; *link; link = &(*link)->next) {
        const size_t capacity = (*link)->capacity;
        if ((*link)->heap == heap && capacity >= bytes && capacity <= bytes + bytes / 4)
            break;
    }
    st_block *block = *link;
    if (block) {
        *link = block->next;
        cached_bytes -= (int64_t)block->capacity;
    }
    pthread_mutex_unlock(&lock);
    return block;
}

static st_block *allocate(const st_heap *heap, size_t bytes) {
    st_block *block = malloc(sizeof *block);
    if (!block)
        return nullptr;
    const size_t with_margins = ST_MARGIN + bytes + ST_MARGIN;
    char *start = heap->allocate(with_margins);
    if (!start) {
        trim_cache(heap, 0);
        start = heap->allocate(with_margins);
    }
    if (!start) {
        free(block);
        return nullptr;
    }
    *block = (st_block){.data = start + ST_MARGIN, .capacity = bytes, .heap = heap};
    return block;
}

st_status st_block_new(const st_heap *heap, int64_t count, size_t size, st_block **block) {
    const double wanted = (double)count * (double)size;
    st_block *found = nullptr;
    if (count >= 0 && wanted < 0x1p60) {
        const size_t bytes = st_round_up(st_max(count * (int64_t)size, 1), ST_MARGIN);
        found = reuse(heap, bytes);
        if (!found)
            found = allocate(heap, bytes);
    }
    if (!found)
        return ST_FAIL(ST_NO_MEMORY, "out of %s memory: no room for %.1f MB more", heap->name,
                       wanted / 1e6);
    found->next = nullptr;
    pthread_mutex_lock(&lock);
    live_bytes += (int64_t)found->capacity;
    peak_bytes = st_max(peak_bytes, live_bytes);
    pthread_mutex_unlock(&lock);
    *block = found;
    return ST_OK;
}

void st_block_free(st_block *block) {
    if (!block)
        return;
    const st_heap *heap = block->heap;
    /* Another thread, with another queue, may be the next to get this block. */
    (void)heap->synchronize();
    pthread_mutex_lock(&lock);
    live_bytes -= (int64_t)block->capacity;
    cached_bytes += (int64_t)block->capacity;
    block->next = cache;
    cache = block;
    pthread_mutex_unlock(&lock);
    trim_cache(heap, reuse_blocks ? heap->cache_limit : 0);
}

void *st_arena_take(st_arena *arena, int64_t count, size_t size) {
    st_block *block = nullptr;
    if (arena->status == ST_OK)
        arena->status = st_block_new(arena->heap, count, size, &block);
    if (!block)
        return nullptr;
    block->next = arena->blocks;
    arena->blocks = block;
    return block->data;
}

void *st_arena_take_zeros(st_arena *arena, int64_t count, size_t size) {
    void *data = st_arena_take(arena, count, size);
    return data ? memset(data, 0, (size_t)count * size) : nullptr;
}

void *st_arena_upload(st_arena *arena, const void *values, int64_t count, size_t size) {
    void *data = st_arena_take(arena, count, size);
    if (data)
        arena->status = arena->heap->upload(data, values, (size_t)count * size);
    return data;
}

void st_arena_free(st_arena *arena) {
    while (arena->blocks) {
        st_block *block = arena->blocks;
        arena->blocks = block->next;
        st_block_free(block);
    }
    arena->status = ST_OK;
}

st_memory_use st_memory(void) {
    pthread_mutex_lock(&lock);
    const st_memory_use use = {.live = live_bytes, .peak = peak_bytes, .cached = cached_bytes};
    pthread_mutex_unlock(&lock);
    return use;
}

int64_t st_memory_live(void) {
    return live_bytes;
}
