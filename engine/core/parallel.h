/* The one place where the engine starts threads. */
#pragma once

#include "core/status.h"

/* `scratch` is the calling thread's own host memory. It keeps its contents from task to task. */
typedef st_status st_task(const void *job, int64_t index, void *scratch);

/* Runs task(job, 0..count-1) on all threads, or on the calling one if that is already one of
 * several: so a batch is divided by image, and a single image within each kernel. Stops at an
 * interrupt or a failure, and reports the failure with the lowest index. */
st_status st_parallel_for(int64_t count, size_t scratch_bytes, st_task *task, const void *job);

/* Which of the st_threads() threads is running the caller. */
int st_thread_index(void);
