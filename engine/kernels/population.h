/* Banks of filters, sums over regions, and contrast normalisation.
 *
 * Large filters are applied by Fourier transform, one tile of the map at a time (overlap-save). Two
 * real filters make one complex filter, so their responses are the real and imaginary parts of one
 * inverse transform. */
#pragma once

#include "kernels/map.h"

#ifdef __cplusplus
extern "C" {
#endif

constexpr int ST_TILE = 128; /* the side of every transform */
/* In an order of the back end's choosing. */
constexpr int ST_SPECTRUM_FLOATS = 2 * ST_TILE * ST_TILE;
constexpr int ST_MOST_PIECES = 32;

/* A rectangle of cells. */
typedef struct {
    int32_t level, top, left, rows, columns;
} st_area;

ST_INLINE float *st_area_corner(const st_map *map, int view, int feature, st_area area) {
    return map->activity + st_map_plane(map, view, area.level, feature) +
           (int64_t)area.top * map->shape.level[area.level].columns + area.left;
}

/* A feature's share of the `total` of a region. In a blank one, all have the same. */
ST_INLINE float st_share(float sum, double total, st_area region, int features) {
    const bool is_blank = total <= 1e-4 * features * region.rows * region.columns;
    return (float)(is_blank ? 1.0 / features : sum / total);
}

/* Kernels take a constant out of the input and add its response back, as constant * sum. Otherwise
 * the rounding errors of a faint image would be those of its brightness, not of its contrast. */
typedef struct {
    int32_t filters, features, size;
    bool rectify;
    const float *weights; /* filters x features x size x size */
    const float *sums;    /* filters x features */
    const float *spectra; /* pairs of filters x features, or nullptr */
} st_filter_bank;

ST_INLINE int64_t st_spectrum_count(const st_filter_bank *bank) {
    return st_parts(bank->filters, 2) * bank->features;
}

/* Two of a bank's filters x features planes of weights. */
typedef struct {
    int64_t re, im;
} st_pair_planes;

/* An odd filter out is paired with itself. */
ST_INLINE st_pair_planes st_planes_of_spectrum(const st_filter_bank *bank, int64_t index) {
    const int64_t filter = index / bank->features * 2;
    const int64_t first = filter * bank->features + index % bank->features;
    const st_pair_planes planes = {first,
                                   filter + 1 < bank->filters ? first + bank->features : first};
    return planes;
}

/* The responses that one transform gives. */
typedef struct {
    st_area area;         /* of the output */
    const float *spectra; /* of the input under it: views x features */
    int32_t views;
} st_tile;

/* The part of a region that lies in a tile, counted from the tile's corner. */
typedef struct {
    st_area area;
    int32_t region;
    bool is_first; /* no earlier tile has any of the region */
} st_piece;

typedef struct {
    int32_t count, all_regions;
    st_piece piece[ST_MOST_PIECES];
} st_pieces;

/* How many pairs of filters have a part in a slab. The first is first_feature / 2. */
ST_INLINE int st_slab_pairs(const st_map *slab) {
    return (slab->first_feature + slab->shape.features + 1) / 2 - slab->first_feature / 2;
}

/* Adds a piece's sum to its region's in `sums`, unless the filter only fills up the last pair. */
ST_INLINE void st_add_piece(const st_pieces *pieces, int index, int view, int filter, int filters,
                            float sum, float *sums) {
    if (filter == filters)
        return;
    const st_piece *piece = &pieces->piece[index];
    float *target = sums + ((int64_t)view * pieces->all_regions + piece->region) * filters + filter;
    *target = piece->is_first ? sum : *target + sum;
}

/* Sets a slab of responses w . x or |w . x|, product by product. */
ST_KERNEL st_status kernel_correlate(const st_map *input, const st_filter_bank *bank,
                                     const st_map *output);

/* Works out what becomes the bank's `spectra`. */
ST_KERNEL st_status kernel_filter_spectra(const st_filter_bank *bank, float *spectra);

/* Transforms a window, no larger than a tile, of every view and feature. */
ST_KERNEL st_status kernel_window_spectra(const st_map *input, st_area window, float *spectra);

/* Sets one tile of a slab of responses. */
ST_KERNEL st_status kernel_correlate_tile(const st_tile *tile, const st_filter_bank *bank,
                                          const st_map *output);

/* Adds one tile of responses, which are never stored, to `sums`: views x regions x filters. A
 * region's first piece sets its sums. */
ST_KERNEL st_status kernel_sum_tile(const st_tile *tile, const st_filter_bank *bank,
                                    const st_pieces *pieces, float *sums);

/* Sets a slab's part of `sums`: views x regions x all features. */
ST_KERNEL st_status kernel_sum_regions(const st_map *input, const st_area *regions, int count,
                                       float *sums);

/* Replaces each of those sums by its st_share. */
ST_KERNEL st_status kernel_normalize_regions(const st_area *regions, int count, int views,
                                             int features, float *sums);

/* details = values - means, and squares = details^2. */
ST_KERNEL st_status kernel_take_details(const float *values, const float *means, int64_t count,
                                        float *details, float *squares);

/* details /= least + sqrt(variances) */
ST_KERNEL st_status kernel_divide_details(const float *variances, int64_t count, float least,
                                          float *details);

struct st_population_kernels {
    __typeof__(kernel_correlate) *correlate;
    __typeof__(kernel_filter_spectra) *filter_spectra;
    __typeof__(kernel_window_spectra) *window_spectra;
    __typeof__(kernel_correlate_tile) *correlate_tile;
    __typeof__(kernel_sum_tile) *sum_tile;
    __typeof__(kernel_sum_regions) *sum_regions;
    __typeof__(kernel_normalize_regions) *normalize_regions;
    __typeof__(kernel_take_details) *take_details;
    __typeof__(kernel_divide_details) *divide_details;
};

#ifdef __cplusplus
}
#endif
