#pragma once

#include <tiffio.h>

#include "io/pixels.h"

/* Sets all of `pixels` but the samples from the tags of the current page. */
st_status read_tiff_layout(TIFF *tiff, st_arena *memory, st_pixels *pixels);

/* Whether the page is stored as luma and chroma. Its layout is then that of libtiff's RGBA. */
bool is_ycbcr(TIFF *tiff);
