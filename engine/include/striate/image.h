/* Image files. Part of striate.h. */
#pragma once

typedef struct {
    bool color;       /* three features, red, green and blue, instead of one of grey */
    float background; /* what shows through where the image is transparent */
    int32_t page;     /* of a TIFF, from 1; with 0, a file that has several is refused */
} st_image_options;

/* Whether a file starts as one that st_image_read knows, whatever it is called. */
bool st_image_is_known(const char *path);

/* A PNG, JPEG, TIFF, BMP, PBM, PGM, PPM or PFM file, upright, as features x rows x columns.
 * Integers are brought to [0, 1], and floats stay as they are. Grey is 0.299 R + 0.587 G + 0.114 B
 * of the stored values: no gamma or colour profile is applied. */
st_status st_image_read(const char *path, const st_image_options *options, st_tensor **image);

/* Writes rows x columns, or 1 or 3 x rows x columns, as an 8-bit PNG. Values are clipped to [0, 1].
 */
st_status st_image_write(const char *path, const st_tensor *image);

/* Rounds as st_image_write does, and gives each of the rows x columns pixels as 0xRRGGBB. */
st_status st_image_pack(const st_tensor *image, uint32_t *colors);
