/* The inside of a zip that is open for reading. */
#pragma once

#include <zip.h>

#include "core/memory.h"
#include "io/npy_header.h"

struct st_archive {
    zip_t *zip;
    st_arena texts;
};

/* Words one of libzip's errors. */
st_status st_archive_failure(zip_error_t *error);

st_status st_archive_open_entry(st_archive *archive, uint64_t index, st_byte_source *source);
void st_archive_close_entry(st_byte_source *source);

/* Declares an entry that is closed when it goes out of scope. */
#define ST_ARCHIVE_ENTRY(name) [[gnu::cleanup(st_archive_close_entry)]] st_byte_source name = {}

/* Fails unless the entry has been read to its end and has the right checksum. */
st_status st_archive_check_end(st_byte_source *source);
