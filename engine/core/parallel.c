#include "core/parallel.h"

#include <omp.h>
#include <stdatomic.h>
#include <stdio.h>

#include "core/integer.h"
#include "core/memory.h"

constexpr int MOST_THREADS = 1024;
/* Enough to even out the load, and few enough to keep tasks adjacent. */
constexpr int TURNS_PER_THREAD = 16;
constexpr int MOST_STRETCHES = 64;

/* Each thread starts on a stretch of its own, and then helps with the others. So from one loop to
 * the next a thread gets much the same part of a map, which is still in its cache. */
typedef struct [[gnu::aligned(64)]] {
    _Atomic int64_t next;
    int64_t end;
} stretch;

typedef struct {
    stretch stretches[MOST_STRETCHES];
    st_task *task;
    const void *job;
    size_t scratch_bytes;
    int64_t turn;
    _Atomic int64_t failed_index; /* the number of tasks while none has failed */
    int stretch_count;
    st_status status;
    char message[ST_MESSAGE_CAPACITY];
} shared_loop;

static void record_failure(shared_loop *loop, int64_t index, st_status status) {
#pragma omp critical(st_failure)
    if (index < loop->failed_index) {
        loop->failed_index = index;
        loop->status = status;
        snprintf(loop->message, sizeof loop->message, "%s", st_error());
    }
}

static void take_turns(shared_loop *loop, stretch *tasks, void *scratch, st_status scratch_status) {
    while (true) {
        const int64_t first = atomic_fetch_add(&tasks->next, loop->turn);
        for (int64_t index = first; index < first + loop->turn; index++) {
            if (index >= tasks->end || index >= loop->failed_index)
                return;
            st_status status = scratch_status != ST_OK ? scratch_status : st_check_interrupt();
            if (status == ST_OK)
                status = loop->task(loop->job, index, scratch);
            if (status != ST_OK)
                record_failure(loop, index, status);
        }
    }
}

static void work_through(shared_loop *loop) {
    ST_ARENA(arena, &st_host_heap);
    void *scratch = loop->scratch_bytes ? st_arena_take(&arena, 1, loop->scratch_bytes) : nullptr;
    for (int i = 0; i < loop->stretch_count; i++) {
        stretch *tasks = &loop->stretches[(st_thread_index() + i) % loop->stretch_count];
        if (tasks->next < tasks->end)
            take_turns(loop, tasks, scratch, arena.status);
    }
}

st_status st_parallel_for(int64_t count, size_t scratch_bytes, st_task *task, const void *job) {
    const bool alone = omp_in_parallel() || count < 2 || st_threads() == 1;
    shared_loop loop; /* not cleared as a whole, for the size of its message */
    loop.task = task;
    loop.job = job;
    loop.scratch_bytes = scratch_bytes;
    loop.turn = st_max(alone ? count : count / st_threads() / TURNS_PER_THREAD, 1);
    loop.status = ST_OK;
    loop.stretch_count = alone ? 1 : (int)st_min(st_threads(), MOST_STRETCHES);
    for (int i = 0; i < loop.stretch_count; i++) {
        atomic_init(&loop.stretches[i].next, count * i / loop.stretch_count);
        loop.stretches[i].end = count * (i + 1) / loop.stretch_count;
    }
    atomic_init(&loop.failed_index, count);
    if (alone) {
        work_through(&loop);
    } else {
#pragma omp parallel
        work_through(&loop);
    }
    return loop.status == ST_OK ? ST_OK : ST_FAIL(loop.status, "%s", loop.message);
}

int st_thread_index(void) {
    return omp_get_thread_num();
}

int st_threads(void) {
    return omp_get_max_threads();
}

/* OpenBLAS's OpenMP build follows the same setting. */
st_status st_set_threads(int count) {
    if (count < 1 || count > MOST_THREADS)
        return ST_FAIL(ST_INVALID, "the number of threads must be from 1 to %d, not %d",
                       MOST_THREADS, count);
    omp_set_num_threads(count);
    return ST_OK;
}

double st_clock(void) {
    return omp_get_wtime();
}
