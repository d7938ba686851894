/* PBM, PGM and PPM, as bytes or as text, by libnetpbm. */
#include <netpbm/pam.h>
#include <pthread.h>
#include <setjmp.h>
#include <string.h>

#include "io/formats/decoders.h"

/* libnetpbm keeps one place to jump to on a failure, for all threads. */
static pthread_mutex_t library_lock = PTHREAD_MUTEX_INITIALIZER;

static void note_failure(const char *message) {
    st_set_error("the PBM, PGM or PPM data is damaged or cut short (%.*s)",
                 (int)strcspn(message, "\n"), message);
}

static void store_row(const st_pixels *pixels, int row, const sample *samples) {
    uint16_t *target = (uint16_t *)st_pixels_row(pixels, 0, row);
    for (int i = 0; i < pixels->columns * pixels->channels; i++)
        target[i] = (uint16_t)samples[i];
}

static st_status read_samples(struct pam *header, st_arena *memory, st_pixels *pixels) {
    ST_TRY(st_pixels_set_size(pixels, header->height, header->width));
    pixels->channels = (int)header->depth;
    pixels->model = header->depth == 3 ? ST_RGB : ST_GREY;
    pixels->bits = 16;
    pixels->maximum = (int)header->maxval;

    /* The library's own rows would leak at a jump. */
    tuple *tuples = (tuple *)st_arena_take(memory, header->width, sizeof *tuples);
    sample *samples = st_arena_take(memory, header->width, header->depth * sizeof *samples);
    ST_TRY(st_pixels_allocate(pixels, memory));
    for (int column = 0; column < header->width; column++)
        tuples[column] = samples + (size_t)column * header->depth;
    for (int row = 0; row < pixels->rows; row++) {
        ST_TRY(st_check_interrupt());
        pnm_readpamrow(header, tuples);
        store_row(pixels, row, samples);
    }
    return ST_OK;
}

/* The setjmp sits in a function that owns nothing. */
static st_status try_reading(jmp_buf escape, const st_decoding *job, struct pam *header,
                             st_pixels *pixels) {
    if (setjmp(escape))
        return ST_FILE_ERROR;
    pnm_readpaminit(job->file, header, PAM_STRUCT_SIZE(tuple_type));
    return read_samples(header, job->memory, pixels);
}

st_status st_decode_netpbm(const st_decoding *job, st_pixels *pixels) {
    struct pam header = {};
    jmp_buf escape, *outer;
    pthread_mutex_lock(&library_lock);
    pm_setusererrormsgfn(note_failure);
    pm_setjmpbufsave(&escape, &outer);
    const st_status status = try_reading(escape, job, &header, pixels);
    pm_setjmpbuf(outer);
    pm_setusererrormsgfn(nullptr);
    pthread_mutex_unlock(&library_lock);
    const bool is_text = header.format == PGM_FORMAT || header.format == PPM_FORMAT;
    if (status == ST_FILE_ERROR && is_text && feof(job->file))
        return ST_FAIL(
            status,
            "its text is cut short, or lacks the newline that shows its last number to be whole");
    return status;
}
