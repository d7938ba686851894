/* Draws one solid as one eye of the stage sees it. */
#pragma once

#include "striate.h"

/* Fills side x side pixels, each the mean over its square. */
void st_cast_image(const st_solid *solid, int eye, float *image);

/* Black and white squares that are painted on the scene from the left eye's viewpoint. */
typedef struct {
    uint64_t key; /* the pattern follows from it */
    int size;
    bool is_reversed;
} st_dots;

void st_cast_dots(const st_solid *solid, int eye, st_dots dots, float *image);

/* The left eye's disparity at each pixel's centre, and 1 where that is on the solid. */
void st_cast_truth(const st_solid *solid, float *disparity, float *mask);
