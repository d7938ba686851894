#include "io/exif.h" /* first, as jpeglib.h needs stdio.h */

#include <jpeglib.h>
#include <setjmp.h>

#include <jerror.h>

constexpr int EXIF_MARKER = JPEG_APP0 + 1;
constexpr int LONGEST_MARKER = 0xffff;
/* A progressive file has about ten. Each costs a pass over the image, however few its bytes. */
constexpr int MOST_SCANS = 500;

typedef struct {
    struct jpeg_decompress_struct jpeg;
    struct jpeg_error_mgr errors;
    struct jpeg_progress_mgr progress;
    jmp_buf escape;
    st_status failure;
    bool has_ended; /* with no marker to say so */
} decoder;

[[noreturn]] static void escape(j_common_ptr jpeg, st_status failure) {
    ((decoder *)jpeg)->failure = failure;
    longjmp(((decoder *)jpeg)->escape, 1);
}

static st_status damaged(const char *detail) {
    return ST_FAIL(ST_FILE_ERROR, "the JPEG data is damaged, cut short or of a rare kind (%s)",
                   detail);
}

static void fail(j_common_ptr jpeg) {
    char message[JMSG_LENGTH_MAX];
    jpeg->err->format_message(jpeg, message);
    escape(jpeg, damaged(message));
}

/* libjpeg only warns of missing pixel data, and makes up grey in its place. */
static void fail_if_pixels_are_lost(j_common_ptr jpeg, [[maybe_unused]] int level) {
    decoder *state = (decoder *)jpeg;
    switch (jpeg->err->msg_code) {
    case JWRN_JPEG_EOF:
        state->has_ended = true;
        if (state->jpeg.arith_code) /* unlike Huffman's, that decoder never runs out of data */
            fail(jpeg);
        break;
    case JWRN_EXTRANEOUS_DATA:
        if (state->has_ended) /* as in a broken download, whose zeros passed for the last pixels */
            fail(jpeg);
        break;
    case JWRN_HIT_MARKER:
    case JWRN_MUST_RESYNC:
    case JWRN_HUFF_BAD_CODE:
    case JWRN_ARITH_BAD_CODE:
    case JWRN_BOGUS_PROGRESSION:
        fail(jpeg);
        break;
    default:
        break;
    }
}

static void watch_progress(j_common_ptr jpeg) {
    if (st_is_interrupted())
        escape(jpeg, st_check_interrupt());
    if (((decoder *)jpeg)->jpeg.input_scan_number > MOST_SCANS)
        escape(jpeg, damaged("it has hundreds of scans"));
}

/* A file that ends between two scans draws no warning. */
static bool has_all_scans(const struct jpeg_decompress_struct *jpeg) {
    for (int component = 0; component < jpeg->num_components; component++) {
        if (!jpeg->comp_info[component].quant_table) /* set by the component's first scan */
            return false;
        for (int i = 0; jpeg->progressive_mode && i < DCTSIZE2; i++)
            if (jpeg->coef_bits[component][i] != 0)
                return false;
    }
    return true;
}

static st_status read_header(struct jpeg_decompress_struct *jpeg, st_pixels *pixels) {
    jpeg_save_markers(jpeg, EXIF_MARKER, LONGEST_MARKER);
    jpeg_read_header(jpeg, TRUE);
    ST_TRY(st_pixels_set_size(pixels, jpeg->image_height, jpeg->image_width));
    for (auto marker = jpeg->marker_list; marker && pixels->orientation == 1; marker = marker->next)
        ST_TRY(st_read_orientation(marker->data, marker->data_length, pixels));
    if (jpeg->out_color_space == JCS_GRAYSCALE)
        pixels->model = ST_GREY;
    else if (jpeg->out_color_space == JCS_RGB)
        pixels->model = ST_RGB;
    else if (jpeg->out_color_space == JCS_CMYK)
        pixels->model = ST_CMYK; /* with 0 for full ink, as Adobe's programs write it */
    else
        return ST_FAIL(ST_FILE_ERROR, "its colours are not grey, RGB or CMYK");
    pixels->channels = st_model_channels(pixels->model);
    return ST_OK;
}

static st_status read_samples(struct jpeg_decompress_struct *jpeg, const st_decoding *job,
                              st_pixels *pixels) {
    ST_TRY(read_header(jpeg, pixels));
    if (job->is_trial)
        jpeg->scale_denom = DCTSIZE; /* still reads every code, but makes a pixel of each block */
    jpeg_start_decompress(jpeg);
    if (!has_all_scans(jpeg))
        return damaged("scans are missing");
    ST_TRY(st_pixels_allocate(pixels, job->memory));
    while (jpeg->output_scanline < jpeg->output_height) {
        JSAMPROW row = st_pixels_row(pixels, 0, (int)jpeg->output_scanline);
        jpeg_read_scanlines(jpeg, &row, 1);
    }
    jpeg_finish_decompress(jpeg);
    return ST_OK;
}

/* libjpeg reports a failure by a long jump, so the setjmp sits in a function that owns nothing. */
static st_status try_reading(decoder *state, const st_decoding *job, st_pixels *pixels) {
    if (setjmp(state->escape))
        return state->failure;
    jpeg_create_decompress(&state->jpeg);
    state->jpeg.progress = &state->progress;
    jpeg_stdio_src(&state->jpeg, job->file);
    return read_samples(&state->jpeg, job, pixels);
}

st_status st_decode_jpeg(const st_decoding *job, st_pixels *pixels) {
    decoder state = {.progress.progress_monitor = watch_progress};
    state.jpeg.err = jpeg_std_error(&state.errors);
    state.errors.error_exit = fail;
    state.errors.emit_message = fail_if_pixels_are_lost;
    const st_status status = try_reading(&state, job, pixels);
    jpeg_destroy_decompress(&state.jpeg);
    return status;
}
