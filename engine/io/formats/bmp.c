/* BMP. stb_image makes up the pixels that a file lacks, knows no run-length coding, and misreads
 * some headers and palettes. So it gets only direct colours: whole rows, behind a header of ours.
 */
#include <endian.h>
#include <stb/stb_image.h>
#include <stddef.h>
#include <stdlib.h>
#include <string.h>

#include "core/integer.h"
#include "io/formats/bmp_runs.h"
#include "io/formats/decoders.h"

enum { PLAIN, RUNS_OF_8, RUNS_OF_4, BIT_FIELDS };
enum { FILE_HEADER_SIZE = 14, OS2_SIZE = 12, INFO_SIZE = 40, ALPHA_SIZE = 56, V4_SIZE = 108 };

/* The file's header and BITMAPV4HEADER, all little-endian. Older ones stop short of its end. */
typedef struct [[gnu::packed]] {
    char magic[2];
    uint32_t file_size, reserved, offset;
    uint32_t size, width, height;
    uint16_t planes, bits;
    uint32_t compression, image_size, resolution[2], colors, important_colors;
    uint32_t masks[4]; /* red, green, blue and alpha */
    uint8_t color_space[52];
} bmp_header;

static_assert(sizeof(bmp_header) == FILE_HEADER_SIZE + V4_SIZE);

static st_status damaged(void) {
    return ST_FAIL(ST_FILE_ERROR, "the BMP header is damaged, cut short or of a rare kind");
}

/* OS/2's has the width, the height, the planes and the bits, in 16 bits each. */
static void widen_os2_header(bmp_header *header) {
    uint16_t fields[4];
    memcpy(fields, (char *)header + offsetof(bmp_header, width), sizeof fields);
    header->width = htole32(le16toh(fields[0]));
    header->height = htole32(le16toh(fields[1]));
    header->bits = fields[3];
    header->compression = header->colors = 0;
}

static st_status read_header(FILE *file, bmp_header *header) {
    const size_t length = fread(header, 1, sizeof *header, file);
    const uint32_t size = le32toh(header->size);
    const uint32_t offset = le32toh(header->offset);
    if ((size != OS2_SIZE && size < INFO_SIZE) || offset < FILE_HEADER_SIZE + size ||
        (int64_t)length < st_min(offset, sizeof *header))
        return damaged();
    if (size == OS2_SIZE)
        widen_os2_header(header);
    return ST_OK;
}

static size_t stride_of(const bmp_header *header) {
    return st_parts((int64_t)le32toh(header->width) * le16toh(header->bits), 32) * 4;
}

static st_status read_palette(const st_decoding *job, const bmp_header *header, st_pixels *pixels) {
    const int64_t start = FILE_HEADER_SIZE + le32toh(header->size);
    const int entry_bytes = le32toh(header->size) == OS2_SIZE ? 3 : 4;
    int64_t colors = st_min(1 << pixels->bits, (le32toh(header->offset) - start) / entry_bytes);
    if (header->colors)
        colors = st_min(colors, le32toh(header->colors));
    st_color *palette = st_arena_take(job->memory, colors, sizeof *palette);
    ST_TRY(job->memory->status);
    if (fseek(job->file, start, SEEK_SET) != 0)
        return damaged();
    for (int i = 0; i < colors; i++) {
        uint8_t entry[4];
        if (fread(entry, entry_bytes, 1, job->file) != 1)
            return damaged();
        palette[i] = (st_color){entry[2] / 255.F, entry[1] / 255.F, entry[0] / 255.F, 1};
    }
    pixels->palette = palette;
    pixels->colors = (int)colors;
    return ST_OK;
}

static st_status seek_pixels(FILE *file, const bmp_header *header) {
    return fseek(file, le32toh(header->offset), SEEK_SET) == 0 ? ST_OK : damaged();
}

static st_status read_indexed(const st_decoding *job, const bmp_header *header, st_pixels *pixels) {
    const int bits = le16toh(header->bits);
    const uint32_t compression = le32toh(header->compression);
    const bool has_runs =
        (compression == RUNS_OF_8 && bits == 8) || (compression == RUNS_OF_4 && bits == 4);
    if (compression != PLAIN && !has_runs)
        return damaged();
    pixels->channels = 1;
    pixels->bits = bits;
    ST_TRY(read_palette(job, header, pixels));
    if (has_runs)
        pixels->bits = 8;
    ST_TRY(st_pixels_allocate(pixels, job->memory));
    ST_TRY(seek_pixels(job->file, header));
    return has_runs ? read_bmp_runs(job->file, bits, pixels)
                    : st_pixels_read_rows(pixels, job->file, stride_of(header));
}

/* With the rows right after it, from the top down, and its masks spelt out. */
static bmp_header plain_header(const bmp_header *header, const st_pixels *pixels) {
    const int bits = le16toh(header->bits);
    bmp_header plain = {
        .magic = {'B', 'M'},
        .offset = htole32(sizeof plain),
        .size = htole32(V4_SIZE),
        .width = header->width,
        .height = htole32(-pixels->rows),
        .planes = htole16(1),
        .bits = header->bits,
        .compression = htole32(bits == 24 ? PLAIN : BIT_FIELDS),
    };
    const int depth = bits == 16 ? 5 : 8;
    for (int channel = 0; channel < 3; channel++)
        plain.masks[channel] = le32toh(header->compression) == BIT_FIELDS
                                   ? header->masks[channel]
                                   : htole32(((1U << depth) - 1) << depth * (2 - channel));
    if (pixels->alpha == ST_ALPHA)
        plain.masks[3] = header->masks[3];
    return plain;
}

/* Each mask is one run of up to 8 bits within the pixel, which stb_image takes on trust. */
static bool has_sound_masks(const bmp_header *header) {
    for (int channel = 0; channel < 4; channel++) {
        const uint64_t mask = le32toh(header->masks[channel]);
        const uint64_t run = mask ? mask >> __builtin_ctzll(mask) : 0;
        if (run > 255 || (run & (run + 1)) != 0 || mask >> le16toh(header->bits) != 0)
            return false;
    }
    return true;
}

static st_status read_direct(const st_decoding *job, const bmp_header *header, st_pixels *pixels) {
    const uint32_t compression = le32toh(header->compression);
    const int bits = le16toh(header->bits);
    const bool has_fields = compression == BIT_FIELDS && bits != 24;
    const bool has_alpha = has_fields && le32toh(header->size) >= ALPHA_SIZE && header->masks[3];
    pixels->alpha = has_alpha ? ST_ALPHA : ST_NO_ALPHA;
    pixels->channels = has_alpha ? 4 : 3;
    const bmp_header plain = plain_header(header, pixels);
    if ((compression != PLAIN && !has_fields) || !has_sound_masks(&plain))
        return damaged();

    const size_t stride = stride_of(header);
    const size_t size = sizeof plain + pixels->rows * stride;
    uint8_t *copy = st_arena_take(job->memory, 1, size);
    ST_TRY(job->memory->status);
    ST_TRY(seek_pixels(job->file, header));
    uint8_t *rows = mempcpy(copy, &plain, sizeof plain);
    const size_t last_padding = stride - (size_t)pixels->columns * bits / 8;
    if (fread(rows, pixels->rows * stride - last_padding, 1, job->file) != 1)
        return ST_FAIL(ST_FILE_ERROR, "the BMP data is cut short");

    ST_TRY(st_pixels_allocate(pixels, job->memory));
    int width, height;
    uint8_t *colors =
        stbi_load_from_memory(copy, (int)size, &width, &height, nullptr, pixels->channels);
    if (!colors)
        return damaged();
    memcpy(pixels->samples, colors, pixels->rows * pixels->row_bytes);
    stbi_image_free(colors);
    return ST_OK;
}

st_status st_decode_bmp(const st_decoding *job, st_pixels *pixels) {
    bmp_header header = {};
    ST_TRY(read_header(job->file, &header));
    const int64_t height = (int32_t)le32toh(header.height);
    ST_TRY(st_pixels_set_size(pixels, llabs(height), (int32_t)le32toh(header.width)));
    pixels->orientation = height > 0 ? ST_BOTTOM_UP : 1;
    pixels->model = ST_RGB;
    const int bits = le16toh(header.bits);
    if (bits == 1 || bits == 2 || bits == 4 || bits == 8)
        return read_indexed(job, &header, pixels);
    return bits == 16 || bits == 24 || bits == 32 ? read_direct(job, &header, pixels) : damaged();
}
