#include "io/input.h"

#include <errno.h>
#include <stdio.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "core/memory.h"

st_status st_check_is_file(const char *path) {
    struct stat facts;
    if (stat(path, &facts) != 0 || access(path, R_OK) != 0)
        return ST_FAIL(ST_FILE_ERROR, "%s", strerror(errno));
    return S_ISREG(facts.st_mode) ? ST_OK : ST_FAIL(ST_FILE_ERROR, "it is not a file");
}

st_status st_read_file(void *file, void *target, size_t bytes) {
    if (fread(target, 1, bytes, file) == bytes)
        return ST_OK;
    return ST_FAIL(ST_FILE_ERROR, "%s", ferror(file) ? strerror(errno) : "it is truncated");
}

st_status st_check_expansion(const char *path, double claimed) {
    struct stat facts;
    if (stat(path, &facts) != 0)
        return ST_FAIL(ST_FILE_ERROR, "%s", strerror(errno));
    const double size = (double)facts.st_size;
    if (claimed > ST_GREATEST_EXPANSION * size)
        return ST_FAIL(ST_FILE_ERROR,
                       "it is damaged: it claims %.0f bytes, and the limit is %d times its size",
                       claimed, ST_GREATEST_EXPANSION);
    if (claimed > size && claimed > st_host_bytes())
        return ST_FAIL(ST_FILE_ERROR,
                       "it expands to %.1f GB, and this machine has %.1f GB of memory",
                       claimed / 1e9, st_host_bytes() / 1e9);
    return ST_OK;
}

st_status st_about_reading(const char *path, st_status status) {
    return status == ST_OK ? ST_OK : ST_FAIL(status, "cannot read '%s': %s", path, st_error());
}
