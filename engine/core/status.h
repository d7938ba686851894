/* How failures travel: a status up the stack, and one message for each thread. */
#pragma once

#include "striate.h"

#ifdef __cplusplus
extern "C" {
#endif

constexpr int ST_MESSAGE_CAPACITY = 2048;

/* Returns from the calling function unless `call` succeeds. */
#define ST_TRY(call)                                                                               \
    do {                                                                                           \
        const st_status tried_ = (call);                                                           \
        if (tried_ != ST_OK)                                                                       \
            return tried_;                                                                         \
    } while (0)

/* Sets the message and gives the status: `return ST_FAIL(ST_INVALID, "...", ...)`. A macro, so
 * that compilers can see that the result is not ST_OK. */
#define ST_FAIL(status, ...) (st_set_error(__VA_ARGS__), (status))

/* st_error() may be among the arguments, to add to the message. */
[[gnu::format(printf, 1, 2)]] void st_set_error(const char *format, ...);

bool st_is_interrupted(void);

/* Fails once st_interrupt() has been called. Long loops ask several times a second. */
st_status st_check_interrupt(void);

#ifdef __cplusplus
}
#endif
