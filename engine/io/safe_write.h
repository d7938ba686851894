/* Writes a file so that a failure leaves the old one whole. */
#pragma once

#include <stdio.h>

#include "core/status.h"

/* Its message need not name the file. It may leave failed writes to `file` unchecked. */
typedef st_status st_writer(FILE *file, const void *content);

/* Runs `writer` on a temporary file beside `path`, and renames that only if all went well. A
 * replaced file keeps its permissions and the symbolic links to it; a pipe or a device is written
 * directly. Messages start "cannot write 'path': ". */
st_status st_write_safely(const char *path, st_writer *writer, const void *content);

/* The same, for a writer that goes back in its file. A pipe gets a copy once that is whole. */
st_status st_write_with_seeks(const char *path, st_writer *writer, const void *content);

typedef struct {
    char text[32];
} st_open_path;

/* A path to an open file, which may have no other. */
st_open_path st_path_of(FILE *file);
