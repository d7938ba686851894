/* Digests for the sources of datasets. */
#pragma once

#include "core/status.h"

/* Of a file's bytes, and of numbers that say how they are read. */
st_status st_file_digest(const char *path, const double *settings, int count, st_digest *digest);

/* Of one eye of one item, whose index and eye have been checked. */
st_status st_view_digest(const st_dataset *data, int64_t index, int eye, st_digest *digest);
