/* Room for the samples of an image, within the limits. */
#include "io/pixels.h"

#include <inttypes.h>

#include "core/integer.h"

constexpr int64_t MOST_PIXELS = 1 << 28;
constexpr int64_t LONGEST_SIDE = 1'000'000;

st_status st_pixels_set_size(st_pixels *pixels, int64_t rows, int64_t columns) {
    if (rows < 1 || columns < 1)
        return ST_FAIL(ST_FILE_ERROR, "its header claims %" PRId64 " x %" PRId64 " pixels", rows,
                       columns);
    if (rows > LONGEST_SIDE || columns > LONGEST_SIDE || rows * columns > MOST_PIXELS)
        return ST_FAIL(ST_FILE_ERROR,
                       "it is too large, at %" PRId64 " x %" PRId64 " pixels; the limit is %" PRId64
                       " in all, and %" PRId64 " a side",
                       rows, columns, MOST_PIXELS, LONGEST_SIDE);
    pixels->rows = (int)rows;
    pixels->columns = (int)columns;
    return ST_OK;
}

st_status st_pixels_allocate(st_pixels *pixels, st_arena *memory) {
    const int64_t planes = pixels->is_planar ? pixels->channels : 1;
    pixels->row_bytes = st_parts(pixels->channels / planes * pixels->columns * pixels->bits, 8);
    pixels->samples = st_arena_take(memory, planes * pixels->rows, pixels->row_bytes);
    return memory->status;
}

st_status st_pixels_read_rows(const st_pixels *pixels, FILE *file, size_t stride) {
    for (int row = 0; row < pixels->rows; row++) {
        ST_TRY(st_check_interrupt());
        if (fread(st_pixels_row(pixels, 0, row), pixels->row_bytes, 1, file) != 1)
            return ST_FAIL(ST_FILE_ERROR, "the file is cut short, after %d of its %d rows", row,
                           pixels->rows);
        for (size_t skipped = pixels->row_bytes; skipped < stride && !feof(file); skipped++)
            (void)getc(file);
    }
    return ST_OK;
}
