#include <errno.h>
#include <fcntl.h>
#include <libgen.h>
#include <limits.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

#include "core/status.h"

static bool reaches_disk(const char *path) {
    const int descriptor = open(path, O_RDONLY | O_CLOEXEC);
    if (descriptor < 0)
        return false;
    /* Some file systems cannot be asked to write a folder out. */
    const bool succeeded = fsync(descriptor) == 0 || errno == EINVAL;
    const int reason = errno;
    (void)close(descriptor);
    errno = reason;
    return succeeded;
}

st_status st_file_commit(const char *draft, const char *path) {
    char folder[PATH_MAX];
    snprintf(folder, sizeof folder, "%s", path);
    if (!reaches_disk(draft) || rename(draft, path) != 0 || !reaches_disk(dirname(folder)))
        return ST_FAIL(ST_FILE_ERROR, "cannot write '%s': %s", path, strerror(errno));
    return ST_OK;
}
