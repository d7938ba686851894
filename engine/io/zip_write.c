#include "io/zip_write.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <zip.h>

#include "core/tensor.h"
#include "io/safe_write.h"

constexpr int EARLIEST_DATE = 1 << 5 | 1; /* 1 January 1980, in the bit fields of MS-DOS */
constexpr int DEFLATE_LEVEL = 6;          /* NumPy's; libzip's own 9 is far slower for little */

st_status st_zip_entries_new(int count, st_zip_entries *entries) {
    entries->list = calloc(count, sizeof *entries->list);
    if (!entries->list)
        return ST_FAIL(ST_NO_MEMORY, "out of host memory");
    entries->count = count;
    return ST_OK;
}

void st_zip_entries_free(st_zip_entries *entries) {
    for (int i = 0; i < entries->count; i++)
        st_tensor_free(entries->list[i].held);
    free(entries->list);
}

st_status st_zip_entry_hold(st_zip_entry *entry, const st_tensor *tensor) {
    ST_TRY(st_tensor_contiguous(tensor, ST_CPU, &entry->held));
    entry->header = st_npy_header_for(tensor);
    entry->body = entry->held->data;
    entry->body_size = st_tensor_count(tensor) * sizeof(float);
    return ST_OK;
}

typedef struct {
    FILE *file;
    zip_error_t error;
} zip_target;

static zip_int64_t checked(zip_target *target, zip_int64_t result) {
    if (result < 0)
        zip_error_set(&target->error, ZIP_ER_WRITE, errno);
    return result;
}

/* Shows libzip an empty archive whose new contents go to an open file. */
static zip_int64_t serve_target(void *state, void *data, zip_uint64_t size,
                                zip_source_cmd_t command) {
    zip_target *target = state;
    const zip_source_args_seek_t *seek = data;
    switch (command) {
    case ZIP_SOURCE_SUPPORTS:
        return ZIP_SOURCE_SUPPORTS_WRITABLE;
    case ZIP_SOURCE_STAT:
        zip_stat_init(data);
        return sizeof(zip_stat_t);
    case ZIP_SOURCE_WRITE:
        if (st_check_interrupt() != ST_OK || fwrite(data, 1, size, target->file) != size)
            return checked(target, -1);
        return (zip_int64_t)size;
    case ZIP_SOURCE_SEEK_WRITE:
        return checked(target, fseeko(target->file, seek->offset, seek->whence));
    case ZIP_SOURCE_TELL_WRITE:
        return checked(target, ftello(target->file));
    case ZIP_SOURCE_ERROR:
        return zip_error_to_data(&target->error, data, size);
    default:
        return 0;
    }
}

static bool add_entry(zip_t *zip, const st_zip_entry *entry, bool compress) {
    const zip_buffer_fragment_t fragments[] = {
        {(zip_uint8_t *)entry->header.bytes, entry->header.size},
        {(zip_uint8_t *)entry->body, entry->body_size},
    };
    /* libzip 1.7 miscounts empty fragments, and then reads out of bounds. */
    const int first = entry->header.size == 0, last = entry->body_size > 0;
    zip_source_t *source = zip_source_buffer_fragment(zip, fragments + first, last + 1 - first, 0);
    const zip_int64_t index = source ? zip_file_add(zip, entry->name, source, 0) : -1;
    if (index < 0) {
        zip_source_free(source);
        return false;
    }
    if (entry->comment &&
        zip_file_set_comment(zip, index, entry->comment, strlen(entry->comment), 0) != 0)
        return false;
    const int method = compress ? ZIP_CM_DEFLATE : ZIP_CM_STORE;
    return zip_set_file_compression(zip, index, method, DEFLATE_LEVEL) == 0 &&
           zip_file_set_dostime(zip, index, 0, EARLIEST_DATE, 0) == 0;
}

typedef struct {
    const st_zip_entries *entries;
    bool compress;
} zip_content;

static st_status write_zip(FILE *file, const void *job) {
    const zip_content *content = job;
    zip_target target = {.file = file};
    zip_source_t *source = zip_source_function_create(serve_target, &target, nullptr);
    zip_t *zip = source ? zip_open_from_source(source, ZIP_TRUNCATE, nullptr) : nullptr;
    if (!zip) {
        zip_source_free(source);
        return ST_FAIL(ST_NO_MEMORY, "out of host memory");
    }
    errno = 0;
    bool is_added = true;
    for (int i = 0; i < content->entries->count && is_added; i++)
        is_added = add_entry(zip, &content->entries->list[i], content->compress);
    if (is_added && zip_close(zip) == 0)
        return ST_OK;
    const int cause = errno; /* which st_write_safely reports, and libzip does not always pass on */
    st_set_error("%s", zip_strerror(zip));
    zip_discard(zip);
    errno = cause;
    return cause == ENOMEM ? ST_FAIL(ST_NO_MEMORY, "out of host memory") : ST_FILE_ERROR;
}

st_status st_zip_save(const char *path, const st_zip_entries *entries, bool compress) {
    return st_write_with_seeks(path, write_zip, &(zip_content){entries, compress});
}
