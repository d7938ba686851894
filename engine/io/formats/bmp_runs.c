#include "io/formats/bmp_runs.h"

/* What a second byte means after a count of zero. Any larger one counts indices given singly. */
enum { END_OF_ROW, END_OF_IMAGE, JUMP };

typedef struct {
    int bits;
    uint8_t *indices;
    int filled, columns;
    bool is_last;
} partial_row;

/* `step` is 0 to repeat the first byte. Some programs run on into the padding of a row. */
static void append(partial_row *row, int count, const uint8_t *bytes, int step) {
    for (int i = 0; i < count && row->filled < row->columns; i++) {
        const uint8_t byte = bytes[step * i * row->bits / 8];
        row->indices[row->filled++] = row->bits == 8 ? byte : i % 2 ? byte & 15U : byte >> 4U;
    }
}

/* Whether the row came to a proper end, or the file did. */
static bool read_row(FILE *file, partial_row *row) {
    uint8_t code[2], singles[256];
    while (fread(code, sizeof code, 1, file) == 1) {
        if (code[0] > 0) {
            append(row, code[0], &code[1], 0);
            continue;
        }
        if (code[1] <= JUMP)
            return code[1] == END_OF_ROW || (code[1] == END_OF_IMAGE && row->is_last);
        const size_t words = (code[1] * row->bits + 15) / 16;
        if (fread(singles, 2, words, file) != words)
            return false;
        append(row, code[1], singles, 1);
    }
    return true;
}

st_status read_bmp_runs(FILE *file, int bits, const st_pixels *pixels) {
    for (int index = 0; index < pixels->rows; index++) {
        ST_TRY(st_check_interrupt());
        partial_row row = {.bits = bits,
                           .indices = st_pixels_row(pixels, 0, index),
                           .columns = pixels->columns,
                           .is_last = index == pixels->rows - 1};
        if (!read_row(file, &row) || row.filled < row.columns)
            return ST_FAIL(ST_FILE_ERROR, "the BMP data is cut short, or leaves pixels out");
    }
    return ST_OK;
}
