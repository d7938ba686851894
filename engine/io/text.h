/* Text in one encoding or another, by iconv. */
#pragma once

#include <stdlib.h>

#include "core/status.h"

/* In this machine's byte order, with no mark. */
#if __BYTE_ORDER__ == __ORDER_LITTLE_ENDIAN__
#define ST_UTF16 "UTF-16LE"
#define ST_UTF32 "UTF-32LE"
#else
#define ST_UTF16 "UTF-16BE"
#define ST_UTF32 "UTF-32BE"
#endif

typedef struct {
    char *bytes; /* from malloc, and followed by a zero */
    size_t size;
} st_text;

static inline void st_text_drop(st_text *text) {
    free(text->bytes);
}

/* Declares a text that is freed when it goes out of scope, unless st_text_move takes it. */
#define ST_TEXT(name) [[gnu::cleanup(st_text_drop)]] st_text name = {}

static inline char *st_text_move(st_text *text) {
    char *moved = text->bytes;
    *text = (st_text){};
    return moved;
}

/* Fails with ST_FILE_ERROR if the bytes are not valid in the encoding `from`. */
st_status st_recode(const void *bytes, size_t size, const char *from, const char *to,
                    st_text *result);

bool st_is_ascii(const char *text);
