/* The tasks that the engine adds to its caller's. */
#pragma once

#include "striate.h"

/* As st_progress_begin, but gives -1 unless this thread has a task, and within a parallel loop. */
int st_progress_nest(const char *label, const char *unit, int64_t total, bool is_limit);

void st_progress_leave(const int *task);

/* Declares a task that ends when it goes out of scope. The rest are st_progress_nest's arguments.
 */
#define ST_PROGRESS(name, ...)                                                                     \
    [[gnu::cleanup(st_progress_leave)]] const int name = st_progress_nest(__VA_ARGS__)

/* This thread's innermost task, or -1. */
int st_progress_innermost(void);
