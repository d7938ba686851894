/* Preloaded with FAULTS_NO_TMPFILE set, this makes a file system that has no nameless files. */
#include <errno.h>
#include <fcntl.h>
#include <stdarg.h>
#include <stdlib.h>

int open(const char *file, int oflag, ...) {
    const bool is_nameless = (oflag & O_TMPFILE) == O_TMPFILE;
    if (is_nameless && getenv("FAULTS_NO_TMPFILE")) {
        errno = EOPNOTSUPP;
        return -1;
    }
    va_list arguments;
    va_start(arguments, oflag);
    const mode_t mode = is_nameless || oflag & O_CREAT ? va_arg(arguments, mode_t) : 0;
    va_end(arguments);
    return openat(AT_FDCWD, file, oflag, mode);
}
