/* The layers of the stereo HMAX model; docs/stereo.md defines them. Part of striate.h. */
#pragma once

typedef struct {
    int size;          /* of the base's shorter side; 0 leaves the image as it is */
    int rows, columns; /* of the base, in place of `size`; or 0 */
    int levels;
    double step;
} st_pyramid_options;

st_status st_layer_pyramid(const char *label, const st_pyramid_options *options, st_layer **layer);

typedef enum { ST_BY_LUMINANCE, ST_BY_L2, ST_BY_NONE } st_normalization;

typedef struct {
    int orientations, size;
    double wavelength, sigma, aspect, phase;
    st_normalization normalize;
    bool rectify;
} st_s1_options;

st_status st_layer_s1(const char *label, const st_s1_options *options, st_layer **layer);

/* D1 and D2. */
typedef struct {
    double threshold;
    int window, rows; /* cells each way */
    double low, high; /* base pixels */
} st_disparity_options;

st_status st_layer_disparity(const char *label, const st_disparity_options *options,
                             st_layer **layer);

typedef enum { ST_CARRY_WINNER, ST_CARRY_MAX } st_carry;

typedef struct {
    int size, stride, scales;
    st_carry carry;
} st_c1_options;

st_status st_layer_c1(const char *label, const st_c1_options *options, st_layer **layer);

typedef struct {
    int templates, size;
    double sigma, relative, absolute, mismatch;
    double variance; /* 0 for the dictionary's own */
    bool weighted;
} st_s2_options;

/* The dictionary is templates x features x size x size, and is copied. `disparity` may be NULL. So
 * may `activity`, for a layer that is not yet fitted and only tells its shape. */
st_status st_layer_s2(const char *label, const st_s2_options *options, const st_tensor *activity,
                      const st_tensor *disparity, st_layer **layer);

st_status st_layer_c2(const char *label, st_carry carry, const st_readout_options *options,
                      st_layer **layer);
