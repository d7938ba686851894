/* Reads version 5, which is also MATLAB's -v6 and -v7, as "MAT-File Format" describes it. matio is
 * not used for this: it trusts the counts in a damaged file, takes missing values for zeros, does
 * not always reach the checksum, and cannot be interrupted. */
#pragma once

#include <stdio.h>

#include "core/status.h"

typedef struct {
    char text[124];
    uint16_t version, order_mark;
} mat_header;

/* False if the file has another version, or is not MATLAB's. */
bool read_version_5_header(FILE *file, mat_header *header);

st_status read_version_5(FILE *file, int64_t size, const mat_header *header,
                         st_variables *variables);
