#include "core/progress.h"

#include <omp.h>
#include <pthread.h>
#include <stdatomic.h>
#include <stdio.h>

#include "core/status.h"

constexpr int NO_TASK = -1;

/* Workers touch only the counts, so they never wait for the lock. */
static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static st_progress open_tasks[ST_MAX_TASKS];
static int open_count;
static _Atomic int64_t counts[ST_MAX_TASKS];
static thread_local int innermost = NO_TASK;

int st_progress_begin(const char *label, const char *unit, int64_t total, bool is_limit) {
    if (innermost + 1 == ST_MAX_TASKS)
        return NO_TASK;
    st_progress task = {.total = total, .is_limit = is_limit, .began = st_clock()};
    snprintf(task.label, sizeof task.label, "%s", label);
    snprintf(task.unit, sizeof task.unit, "%s", unit);
    pthread_mutex_lock(&lock);
    open_tasks[++innermost] = task;
    counts[innermost] = 0;
    open_count = innermost + 1;
    pthread_mutex_unlock(&lock);
    return innermost;
}

void st_progress_advance(int task, int64_t count) {
    if (task >= 0 && task < ST_MAX_TASKS)
        atomic_fetch_add_explicit(&counts[task], count, memory_order_relaxed);
}

void st_progress_end(int task) {
    if (task < 0 || task > innermost)
        return;
    pthread_mutex_lock(&lock);
    open_count = task;
    innermost = task - 1;
    pthread_mutex_unlock(&lock);
}

int st_progress_read(st_progress *tasks) {
    if (st_is_interrupted())
        return 0;
    pthread_mutex_lock(&lock);
    const int count = open_count;
    for (int i = 0; i < count; i++) {
        tasks[i] = open_tasks[i];
        tasks[i].done = counts[i];
    }
    pthread_mutex_unlock(&lock);
    return count;
}

int st_progress_nest(const char *label, const char *unit, int64_t total, bool is_limit) {
    if (innermost == NO_TASK || omp_in_parallel())
        return NO_TASK;
    return st_progress_begin(label, unit, total, is_limit);
}

void st_progress_leave(const int *task) {
    st_progress_end(*task);
}

int st_progress_innermost(void) {
    return innermost;
}
