#include "io/mat/plugin.h"

#include <errno.h>
#include <string.h>

[[gnu::visibility("default")]] const st_mat_plugin st_mat = {read_mat, write_mat};

static char first_failure[256];

static void note(int level, char *message) {
    const bool is_failure = level == MATIO_LOG_LEVEL_ERROR || level == (MATIO_LOG_LEVEL_CRITICAL);
    if (is_failure && !*first_failure)
        snprintf(first_failure, sizeof first_failure, "%.*s", (int)strcspn(message, "\n"), message);
}

void watch_log(void) {
    *first_failure = '\0';
    errno = 0;
    Mat_LogInitFunc("striate", note);
}

bool has_failed(void) {
    return *first_failure || errno == ENOMEM;
}

const char *logged_failure(void) {
    return *first_failure ? first_failure : nullptr;
}
