#include "io/npy_header.h"

#include <ctype.h>
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "core/integer.h"
#include "core/memory.h"

static const char MAGIC[] = "\x93NUMPY";
static const char OWN_ORDER = __BYTE_ORDER__ == __ORDER_LITTLE_ENDIAN__ ? '<' : '>';

constexpr int MAGIC_SIZE = sizeof MAGIC - 1;
constexpr int PREAMBLE_SIZE = MAGIC_SIZE + 4; /* in version 1, with two bytes of length */
constexpr int NEWEST_VERSION = 3;
constexpr int ALIGNMENT = 64;
constexpr int LONGEST_DICTIONARY = 1 << 20;
constexpr int LONGEST_ITEM = 1 << 28;

st_status st_take_bytes(st_byte_source *source, void *target, int64_t bytes) {
    if (bytes > source->bytes_left)
        return ST_FAIL(ST_FILE_ERROR, "it is truncated");
    source->bytes_left -= bytes;
    return source->read(source->handle, target, (size_t)bytes);
}

static st_status damaged(const char *part) {
    return ST_FAIL(ST_FILE_ERROR, "its header is damaged: it has no valid %s", part);
}

static const char *skip_spaces(const char *text) {
    return text + strspn(text, " \t\r\n");
}

static bool is_quote(char character) {
    return character == '\'' || character == '"';
}

/* The text from the value of a key on; empty if there is no such key. */
static const char *value_of(const char *dictionary, const char *key) {
    const char *found = strstr(dictionary, key);
    if (!found || !is_quote(found[strlen(key)]))
        return "";
    const char *colon = skip_spaces(found + strlen(key) + 1);
    return *colon == ':' ? skip_spaces(colon + 1) : "";
}

const char *st_npy_unreal_name(char kind) {
    switch (kind) {
    case 'c':
        return "complex numbers";
    case 'O':
        return "Python objects";
    case 'S':
    case 'U':
        return "text";
    case 'M':
    case 'm':
        return "dates or times";
    case 'V':
    case '[':
        return "records";
    default:
        return nullptr;
    }
}

/* A type reads '<f4': a byte order, a kind and a size. Records have a list in its place. */
static st_status parse_type(const char *text, st_npy_layout *layout) {
    if (is_quote(*text))
        text++;
    if (*text && strchr("<>|=", *text)) {
        layout->is_swapped = strchr("<>", *text) && *text != OWN_ORDER;
        text++;
    }
    layout->kind = *text;
    const bool is_text = layout->kind == 'S' || layout->kind == 'U';
    if (st_npy_unreal_name(layout->kind) && !is_text)
        return ST_OK;
    if (!layout->kind)
        return damaged("type");
    char *end;
    const long size = strtol(text + 1, &end, 10);
    if (size < 0 || size > LONGEST_ITEM || !is_quote(*end))
        return damaged("type");
    layout->item_size = (int)size * (layout->kind == 'U' ? (int)sizeof(uint32_t) : 1);
    return ST_OK;
}

static st_status parse_order(const char *text, st_npy_layout *layout) {
    layout->is_column_major = strncmp(text, "True", strlen("True")) == 0;
    if (!layout->is_column_major && strncmp(text, "False", strlen("False")) != 0)
        return damaged("array order");
    return ST_OK;
}

static st_status parse_shape(const char *text, st_npy_layout *layout) {
    if (*text != '(')
        return damaged("shape");
    text = skip_spaces(text + 1);
    while (isdigit((unsigned char)*text)) {
        if (layout->dims == ST_MAX_DIMS)
            return ST_FAIL(ST_FILE_ERROR, "it has more than a tensor's %d dimensions", ST_MAX_DIMS);
        char *end;
        layout->shape[layout->dims++] = strtoll(text, &end, 10);
        text = skip_spaces(end + (*end == 'L')); /* as Python 2 wrote long integers */
        if (*text != ',')
            break;
        text = skip_spaces(text + 1);
    }
    return *text == ')' ? ST_OK : damaged("shape");
}

static st_status read_preamble(st_byte_source *source, int64_t *dictionary_size) {
    unsigned char start[MAGIC_SIZE + 2] = {};
    if (source->bytes_left >= (int64_t)sizeof start)
        ST_TRY(st_take_bytes(source, start, sizeof start));
    if (memcmp(start, MAGIC, MAGIC_SIZE) != 0)
        return ST_FAIL(ST_FILE_ERROR, "it does not start as a .npy file does");
    const int version = start[MAGIC_SIZE];
    if (version < 1 || version > NEWEST_VERSION)
        return ST_FAIL(ST_FILE_ERROR, "it has version %d of the .npy format, and 1 to %d are known",
                       version, NEWEST_VERSION);
    unsigned char size[4] = {};
    ST_TRY(st_take_bytes(source, size, version == 1 ? 2 : 4));
    *dictionary_size = size[0] | size[1] << 8 | size[2] << 16 | (int64_t)size[3] << 24;
    return *dictionary_size <= LONGEST_DICTIONARY ? ST_OK : damaged("length");
}

st_status st_npy_read_header(st_byte_source *source, st_npy_layout *layout) {
    int64_t size = 0;
    ST_TRY(read_preamble(source, &size));
    ST_ARENA(scratch, &st_host_heap);
    char *dictionary = st_arena_take(&scratch, size + 1, 1);
    ST_TRY(scratch.status);
    ST_TRY(st_take_bytes(source, dictionary, size));
    dictionary[size] = '\0';
    *layout = (st_npy_layout){};
    ST_TRY(parse_type(value_of(dictionary, "descr"), layout));
    if (layout->kind == '[')
        return ST_OK; /* the names of a record's fields could be taken for the other keys */
    ST_TRY(parse_order(value_of(dictionary, "fortran_order"), layout));
    return parse_shape(value_of(dictionary, "shape"), layout);
}

st_status st_npy_check_length(const st_npy_layout *layout, const st_byte_source *source) {
    double bytes = layout->item_size;
    for (int dim = 0; dim < layout->dims; dim++)
        bytes *= (double)layout->shape[dim];
    if (bytes > (double)source->bytes_left)
        return ST_FAIL(ST_FILE_ERROR, "it is truncated: it has %.0f of its %.0f bytes of values",
                       (double)source->bytes_left, bytes);
    return ST_OK;
}

st_npy_header st_npy_header_of(char kind, int64_t size, int dims, const int64_t *shape) {
    st_npy_header header;
    char *const text = header.bytes;
    const size_t room = sizeof header.bytes;
    size_t length = PREAMBLE_SIZE;
    length += snprintf(text + length, room - length,
                       "{'descr': '%c%c%" PRId64 "', 'fortran_order': False, 'shape': (", OWN_ORDER,
                       kind, size);
    for (int dim = 0; dim < dims; dim++)
        length +=
            snprintf(text + length, room - length, "%s%" PRId64, dim > 0 ? ", " : "", shape[dim]);
    length += snprintf(text + length, room - length, "%s), }", dims == 1 ? "," : "");

    header.size = st_round_up((int64_t)length + 1, ALIGNMENT);
    memset(text + length, ' ', header.size - length);
    text[header.size - 1] = '\n';
    const size_t dictionary_size = header.size - PREAMBLE_SIZE;
    const unsigned char version_and_size[] = {1, 0, dictionary_size % 256, dictionary_size / 256};
    memcpy(text, MAGIC, MAGIC_SIZE);
    memcpy(text + MAGIC_SIZE, version_and_size, sizeof version_and_size);
    return header;
}

st_npy_header st_npy_header_for(const st_tensor *tensor) {
    return st_npy_header_of('f', sizeof(float), st_tensor_dims(tensor), st_tensor_shape(tensor));
}
