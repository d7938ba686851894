#include "io/mat/plugin.h"

#include <H5public.h>
#include <string.h>

[[gnu::visibility("default")]] const st_mat_plugin st_mat = {read_mat, write_mat};

static char first_failure[256];

/* HDF5 1.10 crashes as it tidies up at exit, if it has failed to close a file on a full disk. */
[[gnu::constructor]] static void skip_tidying_up(void) {
    (void)H5dont_atexit();
}

static void note(int level, char *message) {
    const bool is_failure = level == MATIO_LOG_LEVEL_ERROR || level == (MATIO_LOG_LEVEL_CRITICAL);
    if (is_failure && !*first_failure)
        snprintf(first_failure, sizeof first_failure, "%.*s", (int)strcspn(message, "\n"), message);
}

void watch_log(void) {
    *first_failure = '\0';
    Mat_LogInitFunc("striate", note);
}

const char *logged_failure(void) {
    return *first_failure ? first_failure : nullptr;
}
