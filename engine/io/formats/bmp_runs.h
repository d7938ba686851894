#pragma once

#include "io/pixels.h"

/* Fills samples of 8 bits from BMP's run-length coding of indices that have 4 or 8 `bits`. */
st_status read_bmp_runs(FILE *file, int bits, const st_pixels *pixels);
