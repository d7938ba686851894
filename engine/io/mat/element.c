#include "io/mat/element.h"

#include "core/integer.h"
#include "io/input.h"

static st_status read_stored(void *handle, void *target, size_t bytes) {
    const mat_element *element = handle;
    return st_read_file(element->file, target, bytes);
}

/* Stops where the target is full, the stream ends or the element does, and gives zlib's code. */
static st_status inflate_into(mat_element *element, void *target, uInt bytes, int *code) {
    z_stream *stream = &element->stream;
    stream->next_out = target;
    stream->avail_out = bytes;
    for (*code = Z_OK; *code == Z_OK && stream->avail_out > 0;) {
        if (stream->avail_in == 0) {
            ST_TRY(st_check_interrupt());
            stream->next_in = element->packed;
            stream->avail_in = st_min(element->packed_left, sizeof element->packed);
            element->packed_left -= stream->avail_in;
            ST_TRY(st_read_file(element->file, element->packed, stream->avail_in));
        }
        *code = inflate(stream, Z_NO_FLUSH);
    }
    if (*code == Z_MEM_ERROR)
        return ST_FAIL(ST_NO_MEMORY, "out of host memory");
    if (*code == Z_DATA_ERROR || *code == Z_NEED_DICT)
        return ST_FAIL(ST_FILE_ERROR, "it is damaged (%s)",
                       stream->msg ? stream->msg : zError(*code));
    return ST_OK;
}

/* No part of a variable has more bytes than 32 bits count. */
static st_status read_inflated(void *handle, void *target, size_t bytes) {
    mat_element *element = handle;
    int code;
    ST_TRY(inflate_into(element, target, (uInt)bytes, &code));
    return element->stream.avail_out == 0 ? ST_OK : ST_FAIL(ST_FILE_ERROR, "it is truncated");
}

st_status open_element(FILE *file, int64_t size, bool is_compressed, mat_element *element) {
    element->file = file;
    element->is_compressed = is_compressed;
    element->packed_left = size;
    element->stream = (z_stream){};
    element->source = (st_byte_source){read_stored, element, size};
    if (!is_compressed)
        return ST_OK;
    element->source = (st_byte_source){read_inflated, element, size * ST_GREATEST_EXPANSION};
    return inflateInit(&element->stream) == Z_OK ? ST_OK
                                                 : ST_FAIL(ST_NO_MEMORY, "out of host memory");
}

void close_element(mat_element *element) {
    if (element->is_compressed)
        (void)inflateEnd(&element->stream);
}

st_status finish_element(mat_element *element, int64_t whole_size) {
    if (!element->is_compressed)
        return ST_OK;
    unsigned char rest[1 << 12];
    int code = Z_OK;
    while (code == Z_OK)
        ST_TRY(inflate_into(element, rest, sizeof rest, &code));
    /* Some writers flush the stream and never end it. */
    if (code != Z_STREAM_END && (int64_t)element->stream.total_out != whole_size)
        return ST_FAIL(ST_FILE_ERROR, "it is damaged (its compressed data have no end)");
    return ST_OK;
}
