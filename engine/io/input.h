/* What the readers of files share. */
#pragma once

#include "core/status.h"

/* Fails unless `path` is a regular file that may be read. The message does not name it. */
st_status st_check_is_file(const char *path);

/* Starts a failure's message with "cannot read 'path': ". */
st_status st_about_reading(const char *path, st_status status);
