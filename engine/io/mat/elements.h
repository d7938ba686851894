/* The outline of a file of version 5, as "MAT-File Format" describes it: a header, and then one
 * tagged element for each variable. It tells two things that matio does not: whether the file is
 * whole, and the names of objects such as strings and tables. */
#pragma once

#include <stdio.h>

#include "core/status.h"

typedef struct {
    FILE *file;
    int64_t next, end; /* offsets */
    bool is_swapped;
    char object_name[64]; /* of the last element; empty unless that is an object */
} element_walk;

st_status start_walk(FILE *file, element_walk *walk);

/* Call it while `next` is below `end`. */
st_status pass_element(element_walk *walk);
