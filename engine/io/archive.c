/* Zip archives of texts and .npy arrays, by libzip. */
#include "io/archive.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>

#include "core/tensor.h"
#include "io/input.h"
#include "io/npy.h"
#include "io/zip_write.h"

constexpr int LONGEST_TEXT = 1 << 28;
constexpr int LONGEST_COMPRESSED_TEXT = 1 << 24; /* as parsed JSON is many times larger again */

st_status st_archive_save(const char *path, const st_archive_entry *entries, int count) {
    [[gnu::cleanup(st_zip_entries_free)]] st_zip_entries packed = {};
    ST_TRY(st_zip_entries_new(count, &packed));
    for (int i = 0; i < count; i++) {
        st_zip_entry *entry = &packed.list[i];
        entry->name = entries[i].name;
        entry->body = entries[i].text;
        if (!entries[i].text) {
            ST_TRY(st_zip_entry_hold(entry, entries[i].tensor));
            continue;
        }
        entry->body_size = strlen(entries[i].text);
        if (entry->body_size > LONGEST_TEXT) /* it could not be loaded again */
            return ST_FAIL(ST_INVALID, "cannot write '%s': %s is longer than the limit of %d MB",
                           path, entry->name, LONGEST_TEXT >> 20);
    }
    /* Learned values hardly compress, and trying would take most of the time. */
    return st_zip_save(path, &packed, false);
}

/* Entries may overlap, so it is their sum that counts. */
static double claimed_bytes(zip_t *zip) {
    double bytes = 0;
    zip_stat_t facts;
    for (int64_t i = 0; i < zip_get_num_entries(zip, 0); i++)
        bytes += zip_stat_index(zip, i, 0, &facts) == 0 ? (double)facts.size : 0;
    return bytes;
}

st_status st_archive_open(const char *path, st_archive **result) {
    ST_TRY(st_check_is_file(path));
    int code = 0;
    errno = 0; /* libzip takes some failed allocations for damage */
    zip_t *zip = zip_open(path, ZIP_RDONLY, &code);
    if (!zip && (code == ZIP_ER_OPEN || code == ZIP_ER_READ))
        return ST_FAIL(ST_FILE_ERROR, "%s", strerror(errno));
    if (!zip && (code == ZIP_ER_MEMORY || errno == ENOMEM))
        return ST_FAIL(ST_NO_MEMORY, "out of host memory");
    if (!zip)
        return ST_FAIL(ST_FILE_ERROR, "it is damaged or truncated, or not a zip archive");
    st_archive *archive = malloc(sizeof *archive);
    if (!archive) {
        zip_discard(zip);
        return ST_FAIL(ST_NO_MEMORY, "out of host memory");
    }
    *archive = (st_archive){zip, .texts = {.heap = &st_host_heap}};
    const st_status status = st_check_expansion(path, claimed_bytes(zip));
    if (status == ST_OK)
        *result = archive;
    else
        st_archive_free(archive);
    return status;
}

void st_archive_free(st_archive *archive) {
    if (!archive)
        return;
    zip_discard(archive->zip);
    st_arena_free(&archive->texts);
    free(archive);
}

st_status st_archive_failure(zip_error_t *error) {
    switch (zip_error_code_zip(error)) {
    case ZIP_ER_MEMORY:
        return ST_FAIL(ST_NO_MEMORY, "out of host memory");
    case ZIP_ER_NOENT:
        return ST_FAIL(ST_FILE_ERROR, "it is missing");
    case ZIP_ER_NOPASSWD:
    case ZIP_ER_ENCRNOTSUPP:
        return ST_FAIL(ST_FILE_ERROR, "it is encrypted");
    case ZIP_ER_COMPNOTSUPP:
        return ST_FAIL(ST_FILE_ERROR, "it is compressed in an unknown way; use deflate");
    default:
        if (errno == ENOMEM)
            return ST_FAIL(ST_NO_MEMORY, "out of host memory");
        return ST_FAIL(ST_FILE_ERROR, "it is damaged (%s)", zip_error_strerror(error));
    }
}

static st_status read_from_entry(void *entry, void *target, size_t bytes) {
    const zip_int64_t read = zip_fread(entry, target, bytes);
    if (read < 0)
        return st_archive_failure(zip_file_get_error(entry));
    return (size_t)read == bytes ? ST_OK : ST_FAIL(ST_FILE_ERROR, "it is truncated");
}

st_status st_archive_open_entry(st_archive *archive, uint64_t index, st_byte_source *source) {
    zip_stat_t facts;
    const bool is_there = zip_stat_index(archive->zip, index, 0, &facts) == 0;
    zip_file_t *entry = is_there ? zip_fopen_index(archive->zip, index, 0) : nullptr;
    if (!entry)
        return st_archive_failure(zip_get_error(archive->zip));
    *source = (st_byte_source){read_from_entry, entry, (int64_t)(facts.size & INT64_MAX)};
    return ST_OK;
}

void st_archive_close_entry(st_byte_source *source) {
    if (source->handle)
        (void)zip_fclose(source->handle);
}

/* libzip compares the checksum only when it is asked for more than there is. */
st_status st_archive_check_end(st_byte_source *source) {
    char extra;
    const zip_int64_t read = zip_fread(source->handle, &extra, 1);
    if (read < 0)
        return st_archive_failure(zip_file_get_error(source->handle));
    return read == 0 ? ST_OK : ST_FAIL(ST_FILE_ERROR, "it is damaged (longer than it says)");
}

static st_status find_entry(st_archive *archive, const char *name, zip_stat_t *facts) {
    if (zip_stat(archive->zip, name, 0, facts) != 0)
        return st_archive_failure(zip_get_error(archive->zip));
    return ST_OK;
}

static st_status read_text(st_archive *archive, const char *name, const char **text) {
    zip_stat_t facts;
    ST_TRY(find_entry(archive, name, &facts));
    const int limit = facts.comp_size < facts.size ? LONGEST_COMPRESSED_TEXT : LONGEST_TEXT;
    if (facts.size > (zip_uint64_t)limit)
        return ST_FAIL(ST_FILE_ERROR, "it is longer than the limit of %d MB", limit >> 20);
    ST_ARCHIVE_ENTRY(source);
    ST_TRY(st_archive_open_entry(archive, facts.index, &source));
    const int64_t length = source.bytes_left;
    char *bytes = st_arena_take(&archive->texts, length + 1, 1);
    ST_TRY(archive->texts.status);
    ST_TRY(st_take_bytes(&source, bytes, length));
    ST_TRY(st_archive_check_end(&source));
    bytes[length] = '\0';
    *text = bytes;
    return ST_OK;
}

static st_status read_tensor(st_archive *archive, const char *name, st_tensor **result) {
    zip_stat_t facts;
    ST_TRY(find_entry(archive, name, &facts));
    ST_ARCHIVE_ENTRY(source);
    ST_TRY(st_archive_open_entry(archive, facts.index, &source));
    ST_TENSOR(tensor);
    int64_t overflows;
    ST_TRY(st_npy_read(&source, &overflows, &tensor));
    ST_TRY(st_archive_check_end(&source));
    if (overflows > 0)
        return ST_FAIL(ST_FILE_ERROR, "it has values too large for float32");
    return st_tensor_contiguous(tensor, ST_CPU, result);
}

static st_status about_entry(const char *name, st_status status) {
    return status == ST_OK ? ST_OK : ST_FAIL(status, "entry %s: %s", name, st_error());
}

st_status st_archive_text(st_archive *archive, const char *name, const char **text) {
    return about_entry(name, read_text(archive, name, text));
}

st_status st_archive_tensor(st_archive *archive, const char *name, st_tensor **result) {
    return about_entry(name, read_tensor(archive, name, result));
}
