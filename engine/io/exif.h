#pragma once

#include "io/pixels.h"

/* Sets the orientation if the block gives one. It starts with "Exif" and two zeros, as in JPEG. */
st_status st_read_orientation(const uint8_t *block, unsigned size, st_pixels *pixels);
