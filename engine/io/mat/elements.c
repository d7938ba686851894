#include "io/mat/elements.h"

#include <errno.h>
#include <matio.h>
#include <string.h>
#include <zlib.h>

constexpr int HEADER_SIZE = 128;
constexpr int TAG_SIZE = 8;
constexpr int OWN_ORDER_MARK = 'M' << 8 | 'I';

/* How the element of an object starts. A name of up to four bytes lies in place of its size. */
typedef struct {
    uint32_t type, size;
    uint32_t flags_tag[2], flags, unused;
    uint32_t name_type, name_size;
    char name[64];
} element_start;

st_status start_walk(FILE *file, element_walk *walk) {
    uint16_t mark;
    if (fseeko(file, HEADER_SIZE - sizeof mark, SEEK_SET) != 0 ||
        fread(&mark, sizeof mark, 1, file) != 1 || fseeko(file, 0, SEEK_END) != 0)
        return ST_FAIL(ST_FILE_ERROR, "%s", strerror(errno));
    *walk = (element_walk){file, HEADER_SIZE, ftello(file), .is_swapped = mark != OWN_ORDER_MARK};
    return ST_OK;
}

static uint32_t in_own_order(const element_walk *walk, uint32_t word) {
    return walk->is_swapped ? __builtin_bswap32(word) : word;
}

static void find_object_name(element_walk *walk, const element_start *start) {
    *walk->object_name = '\0';
    if ((in_own_order(walk, start->flags) & 0xff) != MAT_C_OPAQUE)
        return;
    const uint32_t short_size = in_own_order(walk, start->name_type) >> 16;
    const uint32_t size = short_size ? short_size : in_own_order(walk, start->name_size);
    const char *name =
        short_size ? (const char *)start + offsetof(element_start, name_size) : start->name;
    if (size < sizeof walk->object_name)
        snprintf(walk->object_name, sizeof walk->object_name, "%.*s", (int)size, name);
}

st_status pass_element(element_walk *walk) {
    unsigned char bytes[1024] = {}; /* enough for deflate's tables too */
    if (fseeko(walk->file, walk->next, SEEK_SET) != 0)
        return ST_FAIL(ST_FILE_ERROR, "%s", strerror(errno));
    const size_t size = fread(bytes, 1, sizeof bytes, walk->file);
    element_start start;
    memcpy(&start, bytes, sizeof start);
    walk->next += TAG_SIZE + (int64_t)in_own_order(walk, start.size);
    if (size < TAG_SIZE || walk->next > walk->end)
        return ST_FAIL(ST_FILE_ERROR, "it is truncated");
    if (in_own_order(walk, start.type) == MAT_T_COMPRESSED) {
        uLongf room = sizeof start;
        (void)uncompress((Bytef *)&start, &room, bytes + TAG_SIZE,
                         size - TAG_SIZE); /* as far as fits */
    }
    find_object_name(walk, &start);
    return ST_OK;
}
