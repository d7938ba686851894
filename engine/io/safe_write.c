#include "io/safe_write.h"

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

constexpr int BYTES_A_COPY = 1 << 16;

/* A file in the target's own folder, as a rename cannot cross file systems. Where it can, it has no
 * name until it is whole, so that not even a kill leaves it behind. */
typedef struct {
    FILE *file;
    char name[PATH_MAX]; /* empty while it has none */
} draft_file;

static _Atomic(const char *) named_draft; /* the latest, for a signal's handler */

void st_discard_draft(void) {
    const char *name = named_draft;
    if (name)
        (void)unlink(name);
}

static void drop_draft(draft_file *draft) {
    if (draft->file)
        (void)fclose(draft->file);
    if (*draft->name)
        (void)unlink(draft->name);
    const char *own = draft->name;
    atomic_compare_exchange_strong(&named_draft, &own, nullptr);
}

/* Declares a draft that is closed and removed when it goes out of scope. */
#define DRAFT(name) [[gnu::cleanup(drop_draft)]] draft_file name = {}

// NOLINTBEGIN(clang-analyzer-unix.Stream): the analyser does not see that

static st_status system_failure(void) {
    return ST_FAIL(ST_FILE_ERROR, "%s", strerror(errno));
}

st_open_path st_path_of(FILE *file) {
    st_open_path path;
    snprintf(path.text, sizeof path.text, "/proc/self/fd/%d", fileno(file));
    return path;
}

/* With its slash. */
static int folder_length(const char *path) {
    const char *slash = strrchr(path, '/');
    return slash ? (int)(slash + 1 - path) : 0;
}

/* nullptr on file systems that have no such files, as NFS has not. */
static FILE *open_nameless(const char *target) {
    char folder[PATH_MAX];
    if (snprintf(folder, sizeof folder, "%.*s.", folder_length(target), target) >= PATH_MAX ||
        access("/proc/self/fd", F_OK) != 0)
        return nullptr;
    const int descriptor = open(folder, O_TMPFILE | O_WRONLY | O_CLOEXEC, DEFFILEMODE);
    FILE *file = descriptor < 0 ? nullptr : fdopen(descriptor, "wb");
    if (descriptor >= 0 && !file)
        (void)close(descriptor);
    return file;
}

/* Links the draft's file to `name`, or creates it there. */
static bool take_name(draft_file *draft, const char *name) {
    if (draft->file)
        return linkat(AT_FDCWD, st_path_of(draft->file).text, AT_FDCWD, name, AT_SYMLINK_FOLLOW) ==
               0;
    draft->file = fopen(name, "wbxe");
    return draft->file != nullptr;
}

static st_status name_draft(draft_file *draft, const char *target) {
    static atomic_uint serial;
    char name[PATH_MAX];
    while (snprintf(name, sizeof name, "%.*s.striate-%ld-%u.part", folder_length(target), target,
                    (long)getpid(), serial++) < PATH_MAX) {
        if (take_name(draft, name)) {
            named_draft = memcpy(draft->name, name, sizeof name);
            return ST_OK;
        }
        if (errno == ENOENT)
            return ST_FAIL(ST_FILE_ERROR, "the folder '%.*s' does not exist", folder_length(target),
                           target);
        if (errno != EEXIST)
            return system_failure();
    }
    return ST_FAIL(ST_FILE_ERROR, "%s", strerror(ENAMETOOLONG));
}

static st_status open_draft(draft_file *draft, const char *target) {
    draft->file = open_nameless(target);
    return draft->file ? ST_OK : name_draft(draft, target);
}

static st_status close_draft(draft_file *draft) {
    FILE *file = draft->file;
    draft->file = nullptr;
    return fclose(file) == 0 ? ST_OK : system_failure();
}

typedef struct {
    st_writer *writer;
    const void *content;
    bool seeks;
} write_job;

static st_status fill(FILE *file, st_writer *writer, const void *content) {
    const st_status status = writer(file, content);
    ST_TRY(st_check_interrupt());
    return ferror(file) || (status == ST_OK && fflush(file) != 0) ? system_failure() : status;
}

/* `old` describes the file at `target`, or is nullptr if there is none. */
static st_status write_and_rename(const char *target, const struct stat *old,
                                  const write_job *job) {
    DRAFT(draft);
    ST_TRY(open_draft(&draft, target));
    const int descriptor = fileno(draft.file);
    if (old) { /* not every user and file system can */
        (void)!fchown(descriptor, (uid_t)-1, old->st_gid);
        (void)fchmod(descriptor, old->st_mode & ACCESSPERMS);
    }
    ST_TRY(fill(draft.file, job->writer, job->content));
    /* Waiting for the disk is worth it only where a power cut could lose an older file. */
    if (old && fsync(descriptor) != 0)
        return system_failure();
    if (!*draft.name)
        ST_TRY(name_draft(&draft, target));
    ST_TRY(close_draft(&draft));
    if (rename(draft.name, target) != 0)
        return system_failure();
    *draft.name = '\0';
    return ST_OK;
}

static st_status write_by_way_of_a_file(FILE *stream, const void *content) {
    const write_job *job = content;
    DRAFT(draft);
    draft.file = tmpfile();
    if (!draft.file)
        return system_failure();
    ST_TRY(fill(draft.file, job->writer, job->content));
    char bytes[BYTES_A_COPY];
    for (off_t copied = 0; !ferror(stream);) {
        ST_TRY(st_check_interrupt());
        const ssize_t count = pread(fileno(draft.file), bytes, sizeof bytes, copied);
        if (count <= 0)
            return count == 0 ? ST_OK : system_failure();
        copied += (off_t)fwrite(bytes, 1, count, stream);
    }
    return ST_OK;
}

static st_status write_to_stream(const char *path, const write_job *job) {
    DRAFT(stream);
    stream.file = fopen(path, "wbe");
    if (!stream.file)
        return system_failure();
    ST_TRY(job->seeks ? fill(stream.file, write_by_way_of_a_file, job)
                      : fill(stream.file, job->writer, job->content));
    return close_draft(&stream);
}

static st_status write_to(const char *path, const write_job *job) {
    struct stat old;
    if (stat(path, &old) != 0)
        return errno == ENOENT ? write_and_rename(path, nullptr, job) : system_failure();
    if (!S_ISREG(old.st_mode))
        return write_to_stream(path, job);
    char target[PATH_MAX];
    /* A rename would replace even a file that is protected against writing. */
    if (!realpath(path, target) || access(target, W_OK) != 0)
        return system_failure();
    return write_and_rename(target, &old, job);
}

static st_status naming(const char *path, st_status status) {
    return status == ST_OK ? ST_OK : ST_FAIL(status, "cannot write '%s': %s", path, st_error());
}

st_status st_write_safely(const char *path, st_writer *writer, const void *content) {
    return naming(path, write_to(path, &(write_job){writer, content, .seeks = false}));
}

st_status st_write_with_seeks(const char *path, st_writer *writer, const void *content) {
    return naming(path, write_to(path, &(write_job){writer, content, .seeks = true}));
}

static st_status try_creating_beside(const char *target) {
    DRAFT(draft);
    return open_draft(&draft, target);
}

// NOLINTEND(clang-analyzer-unix.Stream)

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
