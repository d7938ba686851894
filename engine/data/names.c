/* The ways in which one name of a file can be spelt in Unicode. */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <utf8proc.h>

#include "core/status.h"

st_status st_name_respell(const char *name, st_spelling spelling, char *text, size_t capacity) {
    static const utf8proc_option_t options[] = {
        [ST_COMPOSED] = UTF8PROC_COMPOSE,
        [ST_DECOMPOSED] = UTF8PROC_DECOMPOSE,
        /* NOLINTNEXTLINE(clang-analyzer-optin.core.EnumCastOutOfRange): the options are flags */
        [ST_CASELESS] = UTF8PROC_COMPOSE | UTF8PROC_CASEFOLD,
    };
    utf8proc_uint8_t *respelt = nullptr;
    const utf8proc_ssize_t result =
        utf8proc_map((const utf8proc_uint8_t *)name, (utf8proc_ssize_t)strlen(name), &respelt,
                     options[spelling]);
    if (result == UTF8PROC_ERROR_NOMEM)
        return ST_FAIL(ST_NO_MEMORY, "out of host memory");
    const int length = snprintf(text, capacity, "%s", respelt ? (const char *)respelt : name);
    free(respelt);
    return (size_t)length < capacity ? ST_OK
                                     : ST_FAIL(ST_INVALID, "no room for the name '%s'", name);
}
