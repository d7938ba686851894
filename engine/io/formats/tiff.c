/* TIFF, by libtiff. */
#include <string.h>
#include <unistd.h>

#include "core/integer.h"
#include "io/formats/decoders.h"
#include "io/formats/tiff_layout.h"
#include "io/numbers.h"

/* libtiff goes on after many faults, with made-up pixels, so its messages are what counts. */
typedef struct {
    TIFF *tiff;
    bool is_at_pixels;
    bool has_lost_data;
    char message[256]; /* the first that tells of lost data, or else the last error */
} decoder;

static bool mentions_any(const char *text, const char *const *phrases) {
    for (; *phrases; phrases++)
        if (strstr(text, *phrases))
            return true;
    return false;
}

/* Few faults in the tags matter, and nearly all in the pixels do. */
static bool tells_of_loss(const decoder *state, const char *message) {
    static const char *const tags_that_shape_pixels[] = {"\"ColorMap\"",
                                                         "\"JPEGTables\"",
                                                         "\"ReferenceBlackWhite\"",
                                                         "\"YCbCrCoefficients\"",
                                                         "\"YCbCrSubsampling\"",
                                                         "\"Predictor\"",
                                                         nullptr};
    static const char *const harmless_in_pixels[] = {"Old-style LZW", "old-style JPEG compression",
                                                     "strip size exceeds expected",
                                                     "progressive mode", nullptr};
    return state->is_at_pixels ? !mentions_any(message, harmless_in_pixels)
                               : mentions_any(message, tags_that_shape_pixels);
}

static void note(decoder *state, bool is_error, const char *format, va_list arguments) {
    char message[sizeof state->message];
    vsnprintf(message, sizeof message, format, arguments);
    message[strcspn(message, "\n")] = '\0';
    if (state->has_lost_data)
        return;
    state->has_lost_data = tells_of_loss(state, message);
    if (state->has_lost_data || is_error)
        memcpy(state->message, message, sizeof message);
}

/* Both handlers give 1, which keeps libtiff from printing. */
static int note_error(TIFF *, void *state, const char *, const char *format, va_list arguments) {
    note(state, true, format, arguments);
    return 1;
}

static int note_warning(TIFF *, void *state, const char *, const char *format, va_list arguments) {
    note(state, false, format, arguments);
    return 1;
}

static st_status check(const decoder *state, bool has_succeeded) {
    if (has_succeeded && !state->has_lost_data)
        return ST_OK;
    return ST_FAIL(ST_FILE_ERROR, "the TIFF data is damaged, cut short or of a rare kind (%s)",
                   *state->message ? state->message : "pixels are missing");
}

/* As opposed to a thumbnail or a mask. */
static bool is_page(TIFF *tiff) {
    uint32_t kind = 0;
    TIFFGetField(tiff, TIFFTAG_SUBFILETYPE, &kind);
    return (kind & (FILETYPE_REDUCEDIMAGE | FILETYPE_MASK)) == 0;
}

static st_status turn_to_page(const decoder *state, int wanted) {
    TIFF *tiff = state->tiff;
    int pages = 0;
    tdir_t last_page = 0;
    while (true) {
        if (is_page(tiff)) {
            last_page = TIFFCurrentDirectory(tiff);
            if (++pages == wanted)
                return ST_OK;
        }
        if (TIFFLastDirectory(tiff))
            break;
        ST_TRY(st_check_interrupt());
        ST_TRY(check(state, TIFFReadDirectory(tiff)));
    }
    if (pages == 0)
        return ST_FAIL(ST_FILE_ERROR, "it shows only a preview, as a camera's raw file does");
    if (wanted > 0)
        return ST_FAIL(ST_FILE_ERROR, "it has no page %d; the last is %d", wanted, pages);
    if (pages > 1)
        return ST_FAIL(ST_FILE_ERROR, "it has %d pages; choose one with the option page", pages);
    const bool is_there = TIFFCurrentDirectory(tiff) == last_page;
    return check(state, is_there || TIFFSetDirectory(tiff, last_page));
}

/* A tile is held whole, however small the image, and libtiff reads what is absent from offset 0. */
static st_status check_parts(const decoder *state) {
    TIFF *tiff = state->tiff;
    uint32_t rows = 1, columns = 1;
    TIFFGetField(tiff, TIFFTAG_TILELENGTH, &rows);
    TIFFGetField(tiff, TIFFTAG_TILEWIDTH, &columns);
    if (st_pixels_set_size(&(st_pixels){}, rows, columns) != ST_OK)
        return ST_FAIL(ST_FILE_ERROR, "one of its tiles cannot be read: %s", st_error());
    const uint32_t parts = TIFFIsTiled(tiff) ? TIFFNumberOfTiles(tiff) : TIFFNumberOfStrips(tiff);
    for (uint32_t part = 0; part < parts; part++)
        ST_TRY(check(state, TIFFGetStrileOffset(tiff, part) && TIFFGetStrileByteCount(tiff, part)));
    return ST_OK;
}

static st_status read_strips(const decoder *state, int plane, const st_pixels *pixels) {
    uint32_t height = 0;
    TIFFGetFieldDefaulted(state->tiff, TIFFTAG_ROWSPERSTRIP, &height);
    ST_TRY(check(state, height > 0 && TIFFScanlineSize64(state->tiff) == pixels->row_bytes));
    for (int64_t row = 0; row < pixels->rows; row += height) {
        ST_TRY(st_check_interrupt());
        /* Given a size, libtiff would read past the end of a plain strip that is too short. */
        const tmsize_t size =
            TIFFReadEncodedStrip(state->tiff, TIFFComputeStrip(state->tiff, row, plane),
                                 st_pixels_row(pixels, plane, (int)row), -1);
        ST_TRY(
            check(state, size == st_min(height, pixels->rows - row) * (int64_t)pixels->row_bytes));
    }
    return ST_OK;
}

static st_status read_tiles(const decoder *state, int plane, const st_pixels *pixels) {
    TIFF *tiff = state->tiff;
    uint32_t height = 0, width = 0;
    TIFFGetField(tiff, TIFFTAG_TILELENGTH, &height);
    TIFFGetField(tiff, TIFFTAG_TILEWIDTH, &width);
    const int64_t row_bits =
        (int64_t)width * pixels->bits * (pixels->is_planar ? 1 : pixels->channels);
    const int64_t row_bytes = row_bits / 8;
    ST_TRY(check(state, row_bits % 8 == 0 && TIFFTileSize(tiff) == height * row_bytes));
    ST_ARENA(memory, &st_host_heap);
    uint8_t *tile = st_arena_take(&memory, height, row_bytes);
    ST_TRY(memory.status);
    for (int top = 0; top < pixels->rows; top += (int)height) {
        for (int left = 0; left < pixels->columns; left += (int)width) {
            ST_TRY(st_check_interrupt());
            ST_TRY(
                check(state, TIFFReadTile(tiff, tile, left, top, 0, plane) == height * row_bytes));
            const int64_t offset = left / width * row_bytes;
            for (int row = 0; row < st_min(height, pixels->rows - top); row++)
                memcpy(st_pixels_row(pixels, plane, top + row) + offset, tile + row * row_bytes,
                       st_min(row_bytes, (int64_t)pixels->row_bytes - offset));
        }
    }
    return ST_OK;
}

/* Asking for the file's own orientation leaves the rows as they are stored. */
static st_status read_ycbcr(const decoder *state, const st_pixels *pixels) {
    ST_TRY(check(state, TIFFReadRGBAImageOriented(state->tiff, pixels->columns, pixels->rows,
                                                  (uint32_t *)pixels->samples, pixels->orientation,
                                                  true)));
    if (__BYTE_ORDER__ == __ORDER_BIG_ENDIAN__) /* red is the low byte */
        st_swap_bytes(pixels->samples, pixels->rows * pixels->columns, 4);
    return ST_OK;
}

/* With libdeflate, libtiff leaves the end of a strip unset if that inflates to more than it should.
 */
static st_status inflate_by_zlib(const decoder *state) {
    uint16_t compression = COMPRESSION_NONE;
    TIFFGetField(state->tiff, TIFFTAG_COMPRESSION, &compression);
    if (compression != COMPRESSION_ADOBE_DEFLATE && compression != COMPRESSION_DEFLATE)
        return ST_OK;
    return check(state, TIFFSetField(state->tiff, TIFFTAG_DEFLATE_SUBCODEC, DEFLATE_SUBCODEC_ZLIB));
}

static st_status read_page(decoder *state, const st_decoding *job, st_pixels *pixels) {
    ST_TRY(turn_to_page(state, job->page));
    ST_TRY(read_tiff_layout(state->tiff, job->memory, pixels));
    state->is_at_pixels = true;
    ST_TRY(check_parts(state));
    ST_TRY(inflate_by_zlib(state));
    ST_TRY(st_pixels_allocate(pixels, job->memory));
    if (is_ycbcr(state->tiff))
        return read_ycbcr(state, pixels);
    for (int plane = 0; plane < (pixels->is_planar ? pixels->channels : 1); plane++)
        ST_TRY((TIFFIsTiled(state->tiff) ? read_tiles : read_strips)(state, plane, pixels));
    return ST_OK;
}

st_status st_decode_tiff(const st_decoding *job, st_pixels *pixels) {
    decoder state = {};
    TIFFOpenOptions *options = TIFFOpenOptionsAlloc();
    if (!options)
        return ST_FAIL(ST_NO_MEMORY, "out of host memory");
    TIFFOpenOptionsSetErrorHandlerExtR(options, note_error, &state);
    TIFFOpenOptionsSetWarningHandlerExtR(options, note_warning, &state);
    /* The "m" forbids mapping the file, which would end the process if the file shrank. */
    if (lseek(fileno(job->file), 0, SEEK_SET) == 0)
        state.tiff = TIFFFdOpenExt(fileno(job->file), "file", "rm", options);
    TIFFOpenOptionsFree(options);
    if (!state.tiff)
        return check(&state, false);
    const st_status status = read_page(&state, job, pixels);
    TIFFCleanup(state.tiff); /* unlike TIFFClose, it leaves the file open */
    return status;
}
