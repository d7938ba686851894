/* The layers of HMAX; docs/stereo.md and docs/classic.md define them. Part of striate.h. */
#pragma once

typedef struct {
    int size;          /* of the base's shorter side; 0 leaves the image as it is */
    int rows, columns; /* of the base, in place of `size`; or 0 */
    int levels;
    double step;
    bool cubic;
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

/* Silences the features below min + level * (max - min) of their place. */
st_status st_layer_inhibit(const char *label, double level, st_layer **layer);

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
    bool scales_by_size; /* k = 2 sigma^2 (size / 4)^2, in place of 2 sigma^2 |t|^2 */
} st_s2_options;

/* The dictionary's arrays are templates x features x size x size, and are copied. Only the units
 * that are not 0 in `mask` count. `mask` and `disparity` may be NULL. So may `activity`, for a
 * layer that is not yet fitted and only tells its shape. */
st_status st_layer_s2(const char *label, const st_s2_options *options, const st_tensor *activity,
                      const st_tensor *disparity, const st_tensor *mask, st_layer **layer);

typedef struct {
    st_carry carry;
    st_readout_options readout;
    double reach; /* a share of the base's side */
    int scales;
} st_c2_options;

/* `origins` has a row for each feature: a level, counted from 1, and y and x as shares of the base.
 * Only units within `reach` and `scales` of there are pooled. If it is NULL, all are. */
st_status st_layer_c2(const char *label, const st_c2_options *options, const st_tensor *origins,
                      st_layer **layer);
