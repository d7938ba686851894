#include "io/text.h"

#include <errno.h>
#include <iconv.h>
#include <string.h>
#include <utf8proc.h>

constexpr int GREATEST_GROWTH = 4; /* from ASCII to UTF-32 */

st_status st_recode(const void *bytes, size_t size, const char *from, const char *to,
                    st_text *result) {
    iconv_t converter = iconv_open(to, from);
    if ((intptr_t)converter == -1 && errno == ENOMEM)
        return ST_FAIL(ST_NO_MEMORY, "out of host memory");
    if ((intptr_t)converter == -1)
        return ST_FAIL(ST_INVALID, "cannot convert %s to %s: %s", from, to, strerror(errno));
    size_t room = GREATEST_GROWTH * size;
    char *const recoded = malloc(room + 1);
    char *source = (char *)bytes, *target = recoded;
    st_status status = ST_OK;
    if (!recoded)
        status = ST_FAIL(ST_NO_MEMORY, "out of host memory");
    else if (size > 0 && iconv(converter, &source, &size, &target, &room) != 0)
        status = ST_FAIL(ST_FILE_ERROR, "its text is not valid %s", from);
    iconv_close(converter);
    if (status != ST_OK) {
        free(recoded);
        return status;
    }
    *target = '\0';
    *result = (st_text){recoded, target - recoded};
    return ST_OK;
}

bool st_is_ascii(const char *text) {
    unsigned char all_bits = 0;
    for (size_t i = 0, size = strlen(text); i < size; i++)
        all_bits |= (unsigned char)text[i];
    return all_bits < 0x80;
}

/* Not by iconv, whose want of memory would pass for another encoding. */
int st_is_utf8(const char *text) {
    if (st_is_ascii(text))
        return true;
    utf8proc_int32_t character;
    for (utf8proc_ssize_t size = 1; *text; text += size) {
        size = utf8proc_iterate((const utf8proc_uint8_t *)text, -1, &character);
        if (size < 1)
            return false;
    }
    return true;
}
