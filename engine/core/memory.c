#include "core/memory.h"

#include <pthread.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <string.h>

#include "core/integer.h"
#include "core/parallel.h"

/* A search of a cache is linear, so it stays short. */
constexpr int MOST_CACHED_BLOCKS = 512;
constexpr int CACHES = 256;
constexpr int LEAST_WORKERS_SHARE = 4; /* of a heap's cache_limit, as a divisor */

#ifdef __SANITIZE_ADDRESS__
static const bool reuse_blocks = false; /* reuse would hide stale pointers and overruns */
#else
static const bool reuse_blocks = true;
#endif

/* Freed blocks. Each thread has its own, so that many threads do not queue for one lock, and a
 * block goes back to the core that last had it in its cache. */
typedef struct [[gnu::aligned(64)]] {
    pthread_mutex_t lock;
    st_block *blocks; /* newest first */
    size_t bytes;
    int count;
} block_cache;

static block_cache caches[CACHES] = {[0 ... CACHES - 1].lock = PTHREAD_MUTEX_INITIALIZER};
static _Atomic int64_t live_bytes, peak_bytes;

static block_cache *own_cache(void) {
    return &caches[st_thread_index() % CACHES];
}

static size_t own_limit(const st_heap *heap) {
    if (!reuse_blocks)
        return 0;
    return heap->cache_limit /
           (st_thread_index() == 0 ? 1 : st_min(st_threads(), LEAST_WORKERS_SHARE));
}

/* The cache must be locked. */
static st_block *take_out(block_cache *cache, st_block **link) {
    st_block *block = *link;
    *link = block->next;
    cache->bytes -= block->capacity;
    cache->count--;
    return block;
}

static void release_blocks(st_block *block) {
    while (block) {
        st_block *next = block->next;
        block->heap->release((char *)block->data - ST_MARGIN);
        free(block);
        block = next;
    }
}

/* Gives back a heap's oldest cached blocks until `limit` bytes or fewer are left. It leaves room
 * for many more blocks, so that it need not walk the list at every call. */
static void trim_cache(block_cache *cache, const st_heap *heap, size_t limit) {
    st_block *dropped = nullptr;
    size_t kept_bytes = 0;
    int kept_blocks = 0;
    pthread_mutex_lock(&cache->lock);
    const bool may_be_over = cache->bytes > limit || cache->count > MOST_CACHED_BLOCKS;
    for (st_block **link = &cache->blocks; may_be_over && *link;) {
        st_block *block = *link;
        if (block->heap != heap) {
            link = &block->next;
        } else if (kept_bytes + block->capacity <= limit && kept_blocks < MOST_CACHED_BLOCKS / 2) {
            kept_bytes += block->capacity;
            kept_blocks++;
            link = &block->next;
        } else {
            take_out(cache, link)->next = dropped;
            dropped = block;
        }
    }
    pthread_mutex_unlock(&cache->lock);
    release_blocks(dropped);
}

/* The newest cached block that wastes no more than a quarter. */
static st_block *reuse(block_cache *cache, const st_heap *heap, size_t bytes) {
    pthread_mutex_lock(&cache->lock);
    st_block **link = &cache->blocks;
    for (; *link; link = &(*link)->next) {
        const size_t capacity = (*link)->capacity;
        if ((*link)->heap == heap && capacity >= bytes && capacity <= bytes + bytes / 4)
            break;
    }
    st_block *block = *link ? take_out(cache, link) : nullptr;
    pthread_mutex_unlock(&cache->lock);
    return block;
}

static st_block *allocate(const st_heap *heap, size_t bytes) {
    st_block *block = malloc(sizeof *block);
    if (!block)
        return nullptr;
    const size_t with_margins = ST_MARGIN + bytes + ST_MARGIN;
    char *start = heap->allocate(with_margins);
    if (!start) {
        for (block_cache *cache = caches; cache < caches + CACHES; cache++)
            trim_cache(cache, heap, 0);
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
        found = reuse(own_cache(), heap, bytes);
        if (!found)
            found = allocate(heap, bytes);
    }
    if (!found)
        return ST_FAIL(ST_NO_MEMORY, "out of %s memory: no room for %.1f MB more", heap->name,
                       wanted / 1e6);
    found->next = nullptr;
    const int64_t live = live_bytes += (int64_t)found->capacity;
    for (int64_t peak = peak_bytes; peak < live;)
        if (atomic_compare_exchange_weak(&peak_bytes, &peak, live))
            break;
    *block = found;
    return ST_OK;
}

void st_block_free(st_block *block) {
    if (!block)
        return;
    const st_heap *heap = block->heap;
    /* Another thread, with another queue, may be the next to get this block. */
    (void)heap->synchronize();
    live_bytes -= (int64_t)block->capacity;
    block_cache *cache = own_cache();
    pthread_mutex_lock(&cache->lock);
    block->next = cache->blocks;
    cache->blocks = block;
    cache->bytes += block->capacity;
    cache->count++;
    pthread_mutex_unlock(&cache->lock);
    trim_cache(cache, heap, own_limit(heap));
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
    st_memory_use use = {.live = live_bytes, .peak = peak_bytes};
    for (block_cache *cache = caches; cache < caches + CACHES; cache++) {
        pthread_mutex_lock(&cache->lock);
        use.cached += (int64_t)cache->bytes;
        pthread_mutex_unlock(&cache->lock);
    }
    return use;
}

int64_t st_memory_live(void) {
    return live_bytes;
}
