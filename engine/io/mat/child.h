/* Runs matio in a child process. It and HDF5 crash on some damaged files and for want of memory,
 * and cannot be interrupted; this way, each of those is an error like any other. */
#pragma once

#include <stdio.h>

#include "io/npy_header.h"

typedef struct {
    /* Runs in the child, which has a copy of the host's memory, and neither threads nor a GPU. */
    st_status (*send)(FILE *pipe, const void *job);
    const void *job;
    /* Runs in the parent, on what the child writes. It may be nullptr. */
    st_status (*receive)(st_byte_source *pipe, void *result);
    void *result;
    int64_t most_seconds; /* of the child's processor time; 0 for no limit */
    const char *crash;    /* the message if it does not come to its end */
} child_work;

st_status run_in_child(const child_work *work);
