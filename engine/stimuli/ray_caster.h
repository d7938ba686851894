/* Draws one solid as one eye of the stage sees it. */
#pragma once

#include "striate.h"

/* Fills side x side pixels, each the mean over its square. */
void st_cast_image(const st_solid *solid, int eye, float *image);

/* The left eye's disparity at each pixel's centre, and 1 where that is on the solid. */
void st_cast_truth(const st_solid *solid, float *disparity, float *mask);
