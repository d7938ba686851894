/* Zip archives of texts and .npy arrays, by libzip. */
#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <zip.h>

#include "core/integer.h"
#include "core/tensor.h"
#include "io/npy.h"
#include "io/safe_write.h"

constexpr int LONGEST_TEXT = 1 << 28;
constexpr int EARLIEST_DATE = 1 << 5 | 1; /* 1 January 1980, in the bit fields of MS-DOS */
constexpr int BYTES_A_COPY = 1 << 18;

struct st_archive {
    zip_t *zip;
    st_arena texts;
};

static st_status zip_failure(zip_error_t *error) {
    return ST_FAIL(zip_error_code_zip(error) == ZIP_ER_MEMORY ? ST_NO_MEMORY : ST_FILE_ERROR, "%s",
                   zip_error_strerror(error));
}

/* libzip reads an entry's bytes only as the archive is closed, so they are kept until then. */
typedef struct {
    st_npy_header header;
    st_tensor *on_host;
} kept_array;

static st_status add_entry(zip_t *zip, const st_archive_entry *entry, kept_array *kept) {
    zip_source_t *source;
    if (entry->text) {
        source = zip_source_buffer(zip, entry->text, strlen(entry->text), 0);
    } else {
        ST_TRY(st_tensor_contiguous(entry->tensor, ST_CPU, &kept->on_host));
        kept->header = st_npy_header_for(entry->tensor);
        const zip_buffer_fragment_t fragments[] = {
            {(zip_uint8_t *)kept->header.bytes, kept->header.size},
            {(zip_uint8_t *)kept->on_host->data, st_tensor_count(entry->tensor) * sizeof(float)},
        };
        source = zip_source_buffer_fragment(zip, fragments, 2, 0);
    }
    const zip_int64_t index = source ? zip_file_add(zip, entry->name, source, 0) : -1;
    if (index < 0)
        zip_source_free(source);
    /* Learned values hardly compress, and trying would take most of the time. */
    if (index < 0 || zip_set_file_compression(zip, index, ZIP_CM_STORE, 0) != 0 ||
        zip_file_set_dostime(zip, index, 0, EARLIEST_DATE, 0) != 0)
        return zip_failure(zip_get_error(zip));
    return ST_OK;
}

static st_status pack(const st_archive_entry *entries, int count, zip_source_t *packed) {
    ST_ARENA(scratch, &st_host_heap);
    kept_array *kept = st_arena_take(&scratch, count, sizeof *kept);
    ST_TRY(scratch.status);
    memset(kept, 0, count * sizeof *kept);
    zip_t *zip = zip_open_from_source(packed, ZIP_TRUNCATE, nullptr);
    if (!zip)
        return ST_FAIL(ST_NO_MEMORY, "out of host memory");
    zip_source_keep(packed); /* or closing the archive would free it */
    st_status status = ST_OK;
    for (int i = 0; i < count && status == ST_OK; i++)
        status = add_entry(zip, &entries[i], &kept[i]);
    if (status == ST_OK && zip_close(zip) != 0)
        status = zip_failure(zip_get_error(zip));
    if (status != ST_OK)
        zip_discard(zip);
    for (int i = 0; i < count; i++)
        st_tensor_free(kept[i].on_host);
    return status;
}

static st_status write_packed(FILE *file, const void *content) {
    zip_source_t *packed = (zip_source_t *)content;
    ST_ARENA(scratch, &st_host_heap);
    char *buffer = st_arena_take(&scratch, BYTES_A_COPY, 1);
    ST_TRY(scratch.status);
    if (zip_source_open(packed) != 0)
        return zip_failure(zip_source_error(packed));
    zip_int64_t bytes;
    do {
        ST_TRY(st_check_interrupt());
        bytes = zip_source_read(packed, buffer, BYTES_A_COPY);
    } while (bytes > 0 && fwrite(buffer, bytes, 1, file) == 1);
    return bytes < 0 ? zip_failure(zip_source_error(packed)) : ST_OK;
}

/* The zip is made in memory, so that it replaces a file in the same way as all other output. */
st_status st_archive_save(const char *path, const st_archive_entry *entries, int count) {
    zip_source_t *packed = zip_source_buffer_create(nullptr, 0, 0, nullptr);
    if (!packed)
        return ST_FAIL(ST_NO_MEMORY, "out of host memory");
    st_status status = pack(entries, count, packed);
    if (status == ST_OK)
        status = st_write_safely(path, write_packed, packed);
    else
        st_set_error("cannot write '%s': %s", path, st_error());
    zip_source_free(packed);
    return status;
}

st_status st_archive_open(const char *path, st_archive **result) {
    struct stat facts;
    if (stat(path, &facts) != 0)
        return ST_FAIL(ST_FILE_ERROR, "%s", strerror(errno));
    if (!S_ISREG(facts.st_mode))
        return ST_FAIL(ST_FILE_ERROR, "it is not a file");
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

static st_status open_entry(st_archive *archive, const char *name, st_byte_source *source) {
    zip_stat_t facts;
    if (zip_stat(archive->zip, name, 0, &facts) != 0)
        return ST_FAIL(ST_FILE_ERROR, "it is missing");
    zip_file_t *entry = zip_fopen(archive->zip, name, 0);
    if (!entry)
        return damaged(zip_get_error(archive->zip));
    *source = (st_byte_source){read_from_entry, entry, (int64_t)(facts.size & INT64_MAX)};
    return ST_OK;
}

static void close_entry(st_byte_source *source) {
    if (source->handle)
        (void)zip_fclose(source->handle);
}

/* libzip compares the checksum only when it is asked for more than there is. */
static st_status check_end(st_byte_source *source) {
    char extra;
    const zip_int64_t read = zip_fread(source->handle, &extra, 1);
    if (read < 0)
        return damaged(zip_file_get_error(source->handle));
    return read == 0 ? ST_OK : ST_FAIL(ST_FILE_ERROR, "it is damaged (longer than it says)");
}

static st_status read_text(st_archive *archive, const char *name, const char **text) {
    [[gnu::cleanup(close_entry)]] st_byte_source source = {};
    ST_TRY(open_entry(archive, name, &source));
    const int64_t length = source.bytes_left;
    if (length > LONGEST_TEXT)
        return ST_FAIL(ST_FILE_ERROR, "it is damaged (far too long)");
    char *bytes = st_arena_take(&archive->texts, length + 1, 1);
    ST_TRY(archive->texts.status);
    ST_TRY(st_take_bytes(&source, bytes, length));
    ST_TRY(check_end(&source));
    bytes[length] = '\0';
    *text = bytes;
    return ST_OK;
}

static st_status read_tensor(st_archive *archive, const char *name, st_tensor **result) {
    [[gnu::cleanup(close_entry)]] st_byte_source source = {};
    ST_TRY(open_entry(archive, name, &source));
    ST_TENSOR(tensor);
    int64_t overflows;
    ST_TRY(st_npy_read(&source, &overflows, &tensor));
    ST_TRY(check_end(&source));
    if (overflows > 0)
        return ST_FAIL(ST_FILE_ERROR, "it has values too large for float32");
    *result = st_tensor_move(&tensor);
    return ST_OK;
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
