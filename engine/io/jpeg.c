#include "io/pixels.h" /* first, as jpeglib.h needs stdio.h */

#include <jpeglib.h>
#include <setjmp.h>

#include <jerror.h>
#include <libexif/exif-data.h>

constexpr int EXIF_MARKER = JPEG_APP0 + 1;
constexpr int LONGEST_MARKER = 0xffff;

typedef struct {
    struct jpeg_decompress_struct jpeg;
    struct jpeg_error_mgr errors;
    jmp_buf escape;
    bool may_lack_end; /* the decoder will notice by itself if it runs out of pixel data */
} decoder;

static void fail(j_common_ptr jpeg) {
    char message[JMSG_LENGTH_MAX];
    jpeg->err->format_message(jpeg, message);
    st_set_error("the JPEG data is damaged, cut short or of a rare kind (%s)", message);
    longjmp(((decoder *)jpeg)->escape, 1);
}

/* libjpeg only warns of missing pixel data, and makes up grey in its place. */
static void fail_if_pixels_are_lost(j_common_ptr jpeg, [[maybe_unused]] int level) {
    const int code = jpeg->err->msg_code;
    if (code == JWRN_HIT_MARKER || code == JWRN_MUST_RESYNC || code == JWRN_HUFF_BAD_CODE ||
        code == JWRN_ARITH_BAD_CODE || (code == JWRN_JPEG_EOF && !((decoder *)jpeg)->may_lack_end))
        fail(jpeg);
}

/* 0 if the marker gives none. */
static int read_orientation(jpeg_saved_marker_ptr marker) {
    ExifData *exif = exif_data_new_from_data(marker->data, marker->data_length);
    if (!exif)
        return 0;
    const ExifEntry *entry = exif_content_get_entry(exif->ifd[EXIF_IFD_0], EXIF_TAG_ORIENTATION);
    int orientation = 0;
    if (entry && entry->format == EXIF_FORMAT_SHORT && entry->size >= sizeof(ExifShort))
        orientation = exif_get_short(entry->data, exif_data_get_byte_order(exif));
    exif_data_unref(exif);
    return orientation;
}

static int find_orientation(const struct jpeg_decompress_struct *jpeg) {
    for (jpeg_saved_marker_ptr marker = jpeg->marker_list; marker; marker = marker->next) {
        const int orientation = read_orientation(marker);
        if (orientation >= 1 && orientation <= 8)
            return orientation;
    }
    return 1;
}

static st_status read_samples(decoder *state, st_arena *memory, st_pixels *pixels) {
    struct jpeg_decompress_struct *jpeg = &state->jpeg;
    jpeg_save_markers(jpeg, EXIF_MARKER, LONGEST_MARKER);
    jpeg_read_header(jpeg, TRUE);
    state->may_lack_end = !jpeg_has_multiple_scans(jpeg) && !jpeg->arith_code;
    pixels->orientation = find_orientation(jpeg);
    if (jpeg->out_color_space == JCS_GRAYSCALE)
        pixels->model = ST_GREY;
    else if (jpeg->out_color_space == JCS_RGB)
        pixels->model = ST_RGB;
    else if (jpeg->out_color_space == JCS_CMYK)
        pixels->model = ST_INVERTED_CMYK; /* as Adobe's programs write it */
    else
        return ST_FAIL(ST_FILE_ERROR, "its colours are not grey, RGB or CMYK");

    jpeg_start_decompress(jpeg);
    pixels->rows = (int)jpeg->output_height;
    pixels->columns = (int)jpeg->output_width;
    pixels->channels = jpeg->output_components;
    pixels->is_wide = false;
    const size_t row_bytes = (size_t)pixels->columns * pixels->channels;
    pixels->samples = st_arena_take(memory, pixels->rows, row_bytes);
    ST_TRY(memory->status);
    while (jpeg->output_scanline < jpeg->output_height) {
        ST_TRY(st_check_interrupt());
        JSAMPROW row = pixels->samples + jpeg->output_scanline * row_bytes;
        jpeg_read_scanlines(jpeg, &row, 1);
    }
    return ST_OK;
}

/* libjpeg reports a failure by a long jump, so the setjmp sits in a function that owns nothing. */
static st_status try_reading(decoder *state, FILE *file, st_arena *memory, st_pixels *pixels) {
    if (setjmp(state->escape))
        return ST_FILE_ERROR;
    jpeg_create_decompress(&state->jpeg);
    jpeg_stdio_src(&state->jpeg, file);
    return read_samples(state, memory, pixels);
}

st_status st_decode_jpeg(FILE *file, st_arena *memory, st_pixels *pixels) {
    decoder state = {.may_lack_end = false};
    state.jpeg.err = jpeg_std_error(&state.errors);
    state.errors.error_exit = fail;
    state.errors.emit_message = fail_if_pixels_are_lost;
    const st_status status = try_reading(&state, file, memory, pixels);
    jpeg_destroy_decompress(&state.jpeg);
    return status;
}
