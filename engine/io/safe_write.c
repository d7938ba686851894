#include "io/safe_write.h"

#include <errno.h>
#include <limits.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

static st_status system_failure(void) {
    return ST_FAIL(ST_FILE_ERROR, "%s", strerror(errno));
}

/* In the target's own folder, as a rename cannot cross file systems. */
static st_status create_beside(const char *target, char name[PATH_MAX], FILE **file) {
    static atomic_uint serial;
    const char *slash = strrchr(target, '/');
    const int folder_length = slash ? (int)(slash + 1 - target) : 0;
    do {
        if (snprintf(name, PATH_MAX, "%.*s.striate-%ld-%u.part", folder_length, target,
                     (long)getpid(), serial++) >= PATH_MAX)
            return ST_FAIL(ST_FILE_ERROR, "%s", strerror(ENAMETOOLONG));
        *file = fopen(name, "wbxe");
    } while (!*file && errno == EEXIST);
    if (!*file && errno == ENOENT)
        return ST_FAIL(ST_FILE_ERROR, "the folder '%.*s' does not exist", folder_length, target);
    return *file ? ST_OK : system_failure();
}

static st_status fill_and_close(FILE *file, bool must_reach_disk, st_writer *writer,
                                const void *content) {
    st_status status = writer(file, content);
    if (ferror(file))
        status = system_failure();
    if (status == ST_OK && must_reach_disk && (fflush(file) != 0 || fsync(fileno(file)) != 0))
        status = system_failure();
    if (fclose(file) != 0 && status == ST_OK)
        status = system_failure();
    return status;
}

/* `old` describes the file at `target`, or is nullptr if there is none. */
static st_status write_and_rename(const char *target, const struct stat *old, st_writer *writer,
                                  const void *content) {
    char temporary[PATH_MAX];
    FILE *file;
    ST_TRY(create_beside(target, temporary, &file));
    if (old)
        (void)fchmod(fileno(file), old->st_mode & ACCESSPERMS); /* not every file system can */
    /* Waiting for the disk is worth it only where a power cut could lose an older file. */
    st_status status = fill_and_close(file, old != nullptr, writer, content);
    if (status == ST_OK && rename(temporary, target) != 0)
        status = system_failure();
    if (status != ST_OK)
        (void)unlink(temporary);
    return status;
}

static st_status write_to(const char *path, st_writer *writer, const void *content) {
    struct stat old;
    if (stat(path, &old) != 0)
        return errno == ENOENT ? write_and_rename(path, nullptr, writer, content)
                               : system_failure();
    if (!S_ISREG(old.st_mode)) {
        FILE *stream = fopen(path, "wbe");
        return stream ? fill_and_close(stream, false, writer, content) : system_failure();
    }
    char target[PATH_MAX];
    /* A rename would replace even a file that is protected against writing. */
    if (!realpath(path, target) || access(target, W_OK) != 0)
        return system_failure();
    return write_and_rename(target, &old, writer, content);
}

static st_status naming(const char *path, st_status status) {
    return status == ST_OK ? ST_OK : ST_FAIL(status, "cannot write '%s': %s", path, st_error());
}

st_status st_write_safely(const char *path, st_writer *writer, const void *content) {
    return naming(path, write_to(path, writer, content));
}

static st_status try_creating_beside(const char *target) {
    char temporary[PATH_MAX];
    FILE *file;
    ST_TRY(create_beside(target, temporary, &file));
    (void)fclose(file);
    (void)unlink(temporary);
    return ST_OK;
}

static st_status try_writing(const char *path) {
    struct stat old;
    if (stat(path, &old) != 0)
        return errno == ENOENT ? try_creating_beside(path) : system_failure();
    if (S_ISDIR(old.st_mode))
        return ST_FAIL(ST_FILE_ERROR, "%s", strerror(EISDIR));
    if (access(path, W_OK) != 0)
        return system_failure();
    if (!S_ISREG(old.st_mode))
        return ST_OK; /* opening a pipe would wait for its reader */
    char target[PATH_MAX];
    return realpath(path, target) ? try_creating_beside(target) : system_failure();
}

st_status st_check_writable(const char *path) {
    return naming(path, try_writing(path));
}

typedef struct {
    const char *start;
    size_t count;
} byte_span;

static st_status write_bytes(FILE *file, const void *content) {
    const byte_span *bytes = content;
    (void)fwrite(bytes->start, 1, bytes->count, file);
    return ST_OK;
}

st_status st_bytes_save(const char *path, const char *bytes, size_t count) {
    return st_write_safely(path, write_bytes, &(byte_span){bytes, count});
}
