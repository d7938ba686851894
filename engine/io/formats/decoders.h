/* The plug-in for the less common formats of image. image_read.c finds these by their names. */
#pragma once

#include "io/pixels.h"

[[gnu::visibility("default")]] st_decoder st_decode_tiff, st_decode_netpbm, st_decode_bmp;
