#include "io/input.h"

#include <errno.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

st_status st_check_is_file(const char *path) {
    struct stat facts;
    if (stat(path, &facts) != 0 || access(path, R_OK) != 0)
        return ST_FAIL(ST_FILE_ERROR, "%s", strerror(errno));
    return S_ISREG(facts.st_mode) ? ST_OK : ST_FAIL(ST_FILE_ERROR, "it is not a file");
}

st_status st_about_reading(const char *path, st_status status) {
    return status == ST_OK ? ST_OK : ST_FAIL(status, "cannot read '%s': %s", path, st_error());
}
