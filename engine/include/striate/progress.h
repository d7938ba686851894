/* How far long work has come, for another thread to show. Part of striate.h.
 *
 * Tasks nest. The engine adds tasks of its own only within one that its caller has begun, so
 * nothing is counted unless that is asked for. One thread at a time may have tasks. */
#pragma once

enum { ST_MAX_TASKS = 8 };

typedef struct {
    char label[96];
    char unit[16]; /* what is counted, in the plural */
    int64_t done;
    int64_t total; /* 0 if nothing is counted */
    bool is_limit; /* the work may end before `total` */
    double began;  /* by st_clock() */
} st_progress;

/* Begins a task within those that have not ended, and gives its number; or -1, which the calls
 * below ignore, if it would be too deep. st_chain_encode, st_sampler_run, st_dataset_cache and
 * st_dataset_screen count their items on the innermost task. */
int st_progress_begin(const char *label, const char *unit, int64_t total, bool is_limit);

/* Any thread may count. */
void st_progress_advance(int task, int64_t count);

/* Ends a task, and any within it. */
void st_progress_end(int task);

/* Copies up to ST_MAX_TASKS tasks, the outermost first, and tells how many. There are none between
 * st_interrupt() and st_resume(). Any thread may read. */
int st_progress_read(st_progress *tasks);
