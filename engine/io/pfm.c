/* Portable float maps: three lines of text, and then plain floats. libnetpbm does not read them. */
#include <ctype.h>
#include <stdlib.h>
#include <string.h>

#include "io/numbers.h"
#include "io/pixels.h"

constexpr int WORD_CAPACITY = 64;

/* ImageMagick writes comments, as in a PGM. */
static bool read_word(FILE *file, char word[WORD_CAPACITY]) {
    while (fscanf(file, " %1[#]%*[^\n]", word) == 1)
        continue;
    return fscanf(file, "%63s", word) == 1;
}

static bool read_side(FILE *file, int64_t *side) {
    char word[WORD_CAPACITY], *end;
    if (!read_word(file, word))
        return false;
    *side = strtoll(word, &end, 10);
    return *end == '\0';
}

/* Only the sign of the scale counts. strtod would go by the locale. */
static bool read_byte_order(FILE *file, int *order) {
    char scale[WORD_CAPACITY];
    if (!read_word(file, scale) || scale[strspn(scale, "+-.0123456789eE")] != '\0')
        return false;
    *order = scale[0] == '-' ? __ORDER_LITTLE_ENDIAN__ : __ORDER_BIG_ENDIAN__;
    const int next = getc(file);
    return next == '\r' ? getc(file) == '\n' : isspace(next);
}

st_status st_decode_pfm(const st_decoding *job, st_pixels *pixels) {
    char kind;
    int64_t rows, columns;
    int byte_order;
    if (fscanf(job->file, "P%c", &kind) != 1 || !read_side(job->file, &columns) ||
        !read_side(job->file, &rows) || !read_byte_order(job->file, &byte_order))
        return ST_FAIL(ST_FILE_ERROR, "the PFM header is damaged or cut short");
    ST_TRY(st_pixels_set_size(pixels, rows, columns));
    pixels->model = kind == 'F' ? ST_RGB : ST_GREY;
    pixels->channels = st_model_channels(pixels->model);
    pixels->kind = 'f';
    pixels->bits = 32;
    pixels->orientation = ST_BOTTOM_UP;
    ST_TRY(st_pixels_allocate(pixels, job->memory));
    ST_TRY(st_pixels_read_rows(pixels, job->file, pixels->row_bytes));
    if (byte_order != __BYTE_ORDER__)
        st_swap_bytes(pixels->samples, pixels->rows * pixels->columns * pixels->channels, 4);
    return ST_OK;
}
