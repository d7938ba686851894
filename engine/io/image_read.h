#pragma once

#include "core/status.h"

/* Fails where st_image_read would, in less time, or else gives the shape that it would. */
st_status st_image_measure(const char *path, const st_image_options *options, int64_t shape[3]);
