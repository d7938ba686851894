/* What the tags of a TIFF say of its samples. */
#include "io/formats/tiff_layout.h"

static int short_tag(TIFF *tiff, uint32_t tag) {
    uint16_t value = 0;
    TIFFGetFieldDefaulted(tiff, tag, &value);
    return value;
}

static int64_t long_tag(TIFF *tiff, uint32_t tag) {
    uint32_t value = 0;
    TIFFGetFieldDefaulted(tiff, tag, &value);
    return value;
}

bool is_ycbcr(TIFF *tiff) {
    return short_tag(tiff, TIFFTAG_PHOTOMETRIC) == PHOTOMETRIC_YCBCR;
}

static st_status read_sample_type(TIFF *tiff, st_pixels *pixels) {
    const int bits = pixels->bits = short_tag(tiff, TIFFTAG_BITSPERSAMPLE);
    bool is_known = false;
    switch (short_tag(tiff, TIFFTAG_SAMPLEFORMAT)) {
    case SAMPLEFORMAT_UINT:
    case SAMPLEFORMAT_VOID:
        is_known = (bits >= 1 && bits <= 16) || bits == 32;
        break;
    case SAMPLEFORMAT_INT:
        pixels->kind = 'i';
        is_known = bits == 8 || bits == 16 || bits == 32;
        break;
    case SAMPLEFORMAT_IEEEFP:
        pixels->kind = 'f';
        is_known = bits == 16 || bits == 32 || bits == 64;
        break;
    default:
        break;
    }
    if (!is_known)
        return ST_FAIL(
            ST_FILE_ERROR,
            "its %d-bit samples are of a rare kind; save it with 8 or 16 bits, or as floats", bits);
    return ST_OK;
}

static st_status read_palette(TIFF *tiff, st_arena *memory, st_pixels *pixels) {
    const uint16_t *red, *green, *blue;
    if (pixels->channels != 1 || pixels->kind != 'u' || pixels->bits > 16 ||
        !TIFFGetField(tiff, TIFFTAG_COLORMAP, &red, &green, &blue))
        return ST_FAIL(ST_FILE_ERROR, "its palette is damaged or of a rare kind");
    pixels->colors = 1 << pixels->bits;
    st_color *palette = st_arena_take(memory, pixels->colors, sizeof *palette);
    ST_TRY(memory->status);

    /* White should be 65535, but programs also put 8 bits in the high byte, or in the low one. */
    unsigned used_bits = 0;
    for (int i = 0; i < pixels->colors; i++)
        used_bits |= red[i] | green[i] | blue[i];
    const float white = used_bits <= 0xff ? 0xff : used_bits % 256 == 0 ? 0xff00 : 0xffff;
    for (int i = 0; i < pixels->colors; i++)
        palette[i] = (st_color){red[i] / white, green[i] / white, blue[i] / white, 1};
    pixels->palette = palette;
    pixels->model = ST_RGB;
    return ST_OK;
}

/* A spare channel beside colours is padding. Any other would be data, and cannot be dropped. */
static st_status read_extra_channel(TIFF *tiff, st_pixels *pixels) {
    const int extra = pixels->channels - st_model_channels(pixels->model);
    uint16_t count = 0;
    const uint16_t *meanings = nullptr;
    TIFFGetField(tiff, TIFFTAG_EXTRASAMPLES, &count, &meanings);
    if (extra == 1 && count == 1 && meanings[0] != EXTRASAMPLE_UNSPECIFIED)
        pixels->alpha = meanings[0] == EXTRASAMPLE_ASSOCALPHA ? ST_PREMULTIPLIED_ALPHA : ST_ALPHA;
    else if (extra != 0 && (extra != 1 || pixels->model == ST_GREY))
        return ST_FAIL(ST_FILE_ERROR,
                       "its %d channels are not grey, RGB or CMYK; save each as a file or a page",
                       pixels->channels);
    return ST_OK;
}

static st_status read_colors(TIFF *tiff, st_arena *memory, st_pixels *pixels) {
    uint16_t photometric;
    if (!TIFFGetField(tiff, TIFFTAG_PHOTOMETRIC, &photometric))
        return ST_FAIL(ST_FILE_ERROR, "it does not say whether 0 is black or white");
    if (photometric == PHOTOMETRIC_PALETTE)
        return read_palette(tiff, memory, pixels);
    if (photometric == PHOTOMETRIC_MINISBLACK || photometric == PHOTOMETRIC_MINISWHITE)
        pixels->model = ST_GREY;
    else if (photometric == PHOTOMETRIC_RGB)
        pixels->model = ST_RGB;
    else if (photometric == PHOTOMETRIC_SEPARATED && short_tag(tiff, TIFFTAG_INKSET) == INKSET_CMYK)
        pixels->model = ST_CMYK;
    else
        return ST_FAIL(ST_FILE_ERROR, "its colours are not grey, RGB, YCbCr or CMYK");
    pixels->is_inverted = photometric == PHOTOMETRIC_MINISWHITE || pixels->model == ST_CMYK;
    return read_extra_channel(tiff, pixels);
}

st_status read_tiff_layout(TIFF *tiff, st_arena *memory, st_pixels *pixels) {
    ST_TRY(st_pixels_set_size(pixels, long_tag(tiff, TIFFTAG_IMAGELENGTH),
                              long_tag(tiff, TIFFTAG_IMAGEWIDTH)));
    if (long_tag(tiff, TIFFTAG_IMAGEDEPTH) > 1)
        return ST_FAIL(ST_FILE_ERROR, "it is a volume; save its slices as pages");
    pixels->orientation = short_tag(tiff, TIFFTAG_ORIENTATION); /* libtiff keeps it from 1 to 8 */
    if (is_ycbcr(tiff)) {
        pixels->model = ST_RGB;
        pixels->channels = 4;
        return ST_OK;
    }
    pixels->channels = short_tag(tiff, TIFFTAG_SAMPLESPERPIXEL);
    pixels->is_planar = short_tag(tiff, TIFFTAG_PLANARCONFIG) == PLANARCONFIG_SEPARATE;
    ST_TRY(read_sample_type(tiff, pixels));
    return read_colors(tiff, memory, pixels);
}
