/* What an image decoder gives: the samples as they are stored. */
#pragma once

#include <stdio.h>

#include "core/memory.h"

typedef enum { ST_GREY, ST_GREY_ALPHA, ST_RGB, ST_RGB_ALPHA, ST_INVERTED_CMYK } st_color_model;

typedef struct {
    int rows, columns, channels;
    st_color_model model;
    bool is_wide;    /* two bytes a sample, the high one first */
    int orientation; /* EXIF's: 1 is upright */
    uint8_t *samples;
} st_pixels;

/* Reads from the start of `file`. The message of a failure leaves the file to the caller to name.
 */
typedef st_status st_decoder(FILE *file, st_arena *memory, st_pixels *pixels);

st_decoder st_decode_png, st_decode_jpeg;

/* Writes narrow grey or RGB samples. */
st_status st_encode_png(const st_pixels *pixels, FILE *file);
