/* What lua/striate/ranks/link.lua calls. All ranks make each call but ranks_abort. A failure within
 * MPI ends the job, by MPI's default. */
#pragma once

#include "striate.h"

typedef struct {
    int rank, count;
    int usable_cores, own_cores;
    char host[256];
} ranks_place;

void ranks_start(ranks_place *place);
void ranks_finish(void);
void ranks_abort(int status);

/* Sleeps until all ranks have come. If that takes longer than `seconds`, it gives false, and all
 * that is left to do is ranks_abort. The calls below spin as they wait, so this comes first. */
bool ranks_wait(double seconds);

/* Gives each rank the sizes of all ranks' texts, and then the texts, end to end. */
void ranks_gather_sizes(int64_t own, int64_t *sizes);
st_status ranks_gather_texts(const char *own, const int64_t *sizes, char *texts);

/* The tensor is contiguous, on the host, and of one size on all ranks. */
void ranks_broadcast(st_tensor *tensor, int sender);
