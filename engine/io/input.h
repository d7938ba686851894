/* What the readers of files share. */
#pragma once

#include "core/status.h"

/* Fails unless `path` is a regular file that may be read. The message does not name it. */
st_status st_check_is_file(const char *path);

/* Reads all of `bytes` from a FILE, or fails. */
st_status st_read_file(void *file, void *target, size_t bytes);

/* The most bytes that deflate can make of one. */
constexpr int ST_GREATEST_EXPANSION = 1032;

/* Fails if a file's contents claim more bytes than it could hold, or than the machine does. */
st_status st_check_expansion(const char *path, double claimed);

/* Starts a failure's message with "cannot read 'path': ". */
st_status st_about_reading(const char *path, st_status status);
