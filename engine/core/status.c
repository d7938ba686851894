#include "core/status.h"

#include <stdarg.h>
#include <stdatomic.h>
#include <stdio.h>
#include <string.h>

static thread_local char message[ST_MESSAGE_CAPACITY];
static atomic_bool interrupted;

const char *st_version(void) {
    return STRIATE_VERSION;
}

const char *st_error(void) {
    return message;
}

void st_set_error(const char *format, ...) {
    char text[ST_MESSAGE_CAPACITY];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(text, sizeof text, format, arguments);
    va_end(arguments);
    memcpy(message, text, strlen(text) + 1);
}

void st_interrupt(void) {
    interrupted = true;
}

bool st_resume(void) {
    return interrupted && atomic_exchange(&interrupted, false);
}

bool st_is_interrupted(void) {
    return interrupted;
}

st_status st_check_interrupt(void) {
    return interrupted ? ST_FAIL(ST_INTERRUPTED, "interrupted") : ST_OK;
}
