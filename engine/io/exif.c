#include "io/exif.h"

#include <errno.h>
#include <libexif/exif-data.h>

st_status st_read_orientation(const uint8_t *block, unsigned size, st_pixels *pixels) {
    errno = 0;
    ExifData *exif = exif_data_new_from_data(block, size);
    /* libexif leaves out what it has no memory for, and does not tell. */
    if (!exif || errno == ENOMEM) {
        exif_data_unref(exif);
        return ST_FAIL(ST_NO_MEMORY, "out of host memory");
    }
    const ExifEntry *entry = exif_content_get_entry(exif->ifd[EXIF_IFD_0], EXIF_TAG_ORIENTATION);
    if (entry && entry->format == EXIF_FORMAT_SHORT && entry->size >= sizeof(ExifShort)) {
        const int orientation = exif_get_short(entry->data, exif_data_get_byte_order(exif));
        if (orientation >= 1 && orientation <= 8)
            pixels->orientation = orientation;
    }
    exif_data_unref(exif);
    return ST_OK;
}
