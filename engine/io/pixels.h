/* What an image decoder gives: the samples as they are stored. */
#pragma once

#include <stdio.h>

#include "core/tensor.h"

typedef enum { ST_GREY, ST_RGB, ST_CMYK } st_color_model;

/* What the channel after the colours holds, if there is one. */
typedef enum { ST_NO_ALPHA, ST_ALPHA, ST_PREMULTIPLIED_ALPHA } st_alpha;

typedef struct {
    float red, green, blue, alpha;
} st_color;

/* A decoder gets it set to upright, unsigned samples of 8 bits, and to zero in all else. */
typedef struct {
    int rows, columns, channels;
    int orientation; /* EXIF's: 1 is upright */
    st_color_model model;
    st_alpha alpha;
    bool is_inverted; /* 0 is white, as with ink */

    /* Samples of 8, 16, 32 or 64 bits are in the machine's byte order. The others, which are
     * unsigned and under 16 bits, are packed from the highest bit down. */
    char kind; /* u, i or f, as in numbers.h */
    int bits;
    int maximum; /* of an unsigned sample, if that is less than its bits could hold */

    const st_color *palette; /* what the samples of a lone channel stand for, if anything */
    int colors;

    bool is_planar; /* each channel has rows of its own, after those of the one before */
    size_t row_bytes;
    uint8_t *samples;
} st_pixels;

constexpr int ST_BOTTOM_UP = 4; /* an orientation */

typedef struct {
    FILE *file;
    st_arena *memory;
    int page;      /* as in st_image_options */
    bool is_trial; /* only the size and any failure are wanted, so samples may be left out */
} st_decoding;

/* Reads from the start of the file, which the message of a failure leaves to the caller to name. */
typedef st_status st_decoder(const st_decoding *job, st_pixels *pixels);

st_decoder st_decode_png, st_decode_jpeg, st_decode_pfm;

/* Fails if that is no pixels, or too many. Decoders ask before they allocate. */
st_status st_pixels_set_size(st_pixels *pixels, int64_t rows, int64_t columns);

/* Sets `row_bytes` and `samples` from the size, the channels and the bits. */
st_status st_pixels_allocate(st_pixels *pixels, st_arena *memory);

/* Fills the samples from plain rows that start every `stride` bytes. */
st_status st_pixels_read_rows(const st_pixels *pixels, FILE *file, size_t stride);

static inline int st_model_channels(st_color_model model) {
    return model == ST_GREY ? 1 : model == ST_RGB ? 3 : 4;
}

static inline uint8_t *st_pixels_row(const st_pixels *pixels, int plane, int row) {
    return pixels->samples + ((size_t)plane * pixels->rows + row) * pixels->row_bytes;
}

/* Features, rows and columns of the upright image. */
void st_pixels_shape(const st_pixels *pixels, const st_image_options *options, int64_t shape[3]);

st_status st_pixels_to_image(const st_pixels *pixels, const st_image_options *options,
                             st_tensor **result);

/* Writes grey or RGB samples of 8 bits. */
st_status st_encode_png(const st_pixels *pixels, FILE *file);
