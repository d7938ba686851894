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

st_status st_archive_save(const char *path, const st_archive_entry *entries, int count) {
    [[gnu::cleanup(st_zip_entries_free)]] st_zip_entries packed = {};
    ST_TRY(st_zip_entries_new(count, &packed));
    for (int i = 0; i < count; i++) {
        st_zip_entry *entry = &packed.list[i];
        entry->name = entries[i].name;
        entry->body = entries[i].text;
        if (entries[i].text)
            entry->body_size = strlen(entries[i].text);
        else
            ST_TRY(st_zip_entry_hold(entry, entries[i].tensor));
    }
    /* Learned values hardly compress, and trying would take most of the time. */
    return st_zip_save(path, &packed, false);
}

st_status st_archive_open(const char *path, st_archive **result) {
    ST_TRY(st_check_is_file(path));
    int code = 0;
    zip_t *zip = zip_open(path, ZIP_RDONLY, &code);
    if (!zip && (code == ZIP_ER_OPEN || code == ZIP_ER_READ))
        return ST_FAIL(ST_FILE_ERROR, "%s", strerror(errno));
    if (!zip)
        return ST_FAIL(ST_FILE_ERROR, "it is damaged or truncated, or not a zip archive");
    st_archive *archive = malloc(sizeof *archive);
    if (!archive) {
        zip_discard(zip);
        return ST_FAIL(ST_NO_MEMORY, "out of host memory");
    }
    *archive = (st_archive){zip, .texts = {.heap = &st_host_heap}};
    *result = archive;
    return ST_OK;
}

void st_archive_free(st_archive *archive) {
    if (!archive)
        return;
    zip_discard(archive->zip);
    st_arena_free(&archive->texts);
    free(archive);
}

static st_status damaged(zip_error_t *error) {
    return ST_FAIL(ST_FILE_ERROR, "it is damaged (%s)", zip_error_strerror(error));
}

static st_status read_from_entry(void *entry, void *target, size_t bytes) {
    const zip_int64_t read = zip_fread(entry, target, bytes);
    if (read < 0)
        return damaged(zip_file_get_error(entry));
    return (size_t)read == bytes ? ST_OK : ST_FAIL(ST_FILE_ERROR, "it is truncated");
}

st_status st_archive_open_entry(st_archive *archive, const char *name, st_byte_source *source) {
    zip_stat_t facts;
    if (zip_stat(archive->zip, name, 0, &facts) != 0)
        return ST_FAIL(ST_FILE_ERROR, "it is missing");
    zip_file_t *entry = zip_fopen(archive->zip, name, 0);
    if (!entry)
        return damaged(zip_get_error(archive->zip));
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
        return damaged(zip_file_get_error(source->handle));
    return read == 0 ? ST_OK : ST_FAIL(ST_FILE_ERROR, "it is damaged (longer than it says)");
}

static st_status read_text(st_archive *archive, const char *name, const char **text) {
    ST_ARCHIVE_ENTRY(source);
    ST_TRY(st_archive_open_entry(archive, name, &source));
    const int64_t length = source.bytes_left;
    if (length > LONGEST_TEXT)
        return ST_FAIL(ST_FILE_ERROR, "it is damaged (far too long)");
    char *bytes = st_arena_take(&archive->texts, length + 1, 1);
    ST_TRY(archive->texts.status);
    ST_TRY(st_take_bytes(&source, bytes, length));
    ST_TRY(st_archive_check_end(&source));
    bytes[length] = '\0';
    *text = bytes;
    return ST_OK;
}

static st_status read_tensor(st_archive *archive, const char *name, st_tensor **result) {
    ST_ARCHIVE_ENTRY(source);
    ST_TRY(st_archive_open_entry(archive, name, &source));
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
