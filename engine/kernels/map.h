/* Batches of maps, and the kernels that any model needs. */
#pragma once

#include "core/backend.h"
#include "core/integer.h"

#ifdef __cplusplus
extern "C" {
#endif

/* Every slab starts at a multiple of this many features. */
constexpr int ST_SLAB_MULTIPLE = 16;

/* The maps of several images of one size, one after another. A view is one eye of one image.
 *
 * A map that is only reduced is made in slabs: then `shape.features` is the slab's count, and
 * `first_feature` its place among `all_features`. */
typedef struct {
    float *activity;
    float *disparity; /* nullptr if there is none, or if nothing reads it */
    int32_t images;
    int32_t first_feature, all_features;
    st_shape shape;
} st_map;

ST_INLINE int st_map_views(const st_map *map) {
    return map->images * map->shape.eyes;
}

ST_INLINE int64_t st_map_view_units(const st_map *map) {
    return (int64_t)map->shape.features * map->shape.cells;
}

ST_INLINE int64_t st_map_units(const st_map *map) {
    return st_map_views(map) * st_map_view_units(map);
}

ST_INLINE int st_level_cells(const st_level *level) {
    return level->rows * level->columns;
}

/* Where the rows x columns of one feature start. */
ST_INLINE int64_t st_map_plane(const st_map *map, int view, int level, int feature) {
    const st_level *found = &map->shape.level[level];
    return view * st_map_view_units(map) + (int64_t)map->shape.features * found->first_cell +
           (int64_t)feature * st_level_cells(found);
}

/* One vector an image. */
typedef struct {
    float *values;
    int64_t length;
} st_rows;

/* How far a unit's disparity lies from its activity in a flattened map. */
ST_INLINE int64_t st_flat_view_units(const st_map *map) {
    return (int64_t)map->all_features * map->shape.cells;
}

/* Where the activity of one feature goes in a flattened map. */
ST_INLINE float *st_flat_plane(const st_map *map, st_rows rows, int view, int level, int feature) {
    const st_level *found = &map->shape.level[level];
    return rows.values + view * (rows.length / map->shape.eyes) +
           (int64_t)map->all_features * found->first_cell +
           (int64_t)(map->first_feature + feature) * st_level_cells(found);
}

/* A run of input cells along one axis. */
typedef struct {
    int32_t first, count;
} st_span;

/* Separable weighted sums. Output level k is made from the input level that is its `source`. It
 * has a span for each of its rows and then for each of its columns, from spans[first_span[k]] on.
 * Span i has its weights from weights[i * taps] on. */
typedef struct {
    const st_span *spans;
    const float *weights;
    int32_t taps;
    float lowest; /* sums are raised to this */
    int32_t first_span[ST_MAX_LEVELS];
} st_resampling;

/* What `inspect` can find in a view. */
constexpr int ST_FOUND_NEGATIVE = 1;
constexpr int ST_FOUND_HUGE = 2;
constexpr int ST_FOUND_NOT_FINITE = 4;

/* Sums of squares of larger values could overflow. */
constexpr float ST_LARGEST_INPUT = 1e12F;

/* A square window of a map, and the row of a result that belongs to it. */
typedef struct {
    int32_t view, level, row, column;
    int64_t target;
} st_patch;

/* Where one row of one feature of a patch starts. */
ST_INLINE int64_t st_patch_row(const st_map *map, const st_patch *patch, int feature, int row) {
    const int64_t columns = map->shape.level[patch->level].columns;
    return st_map_plane(map, patch->view, patch->level, feature) + (patch->row + row) * columns +
           patch->column;
}

/* How many positions of a patch have some feature above `threshold`. */
ST_INLINE int st_patch_count_active(const st_map *map, const st_patch *patch, int size,
                                    float threshold) {
    int count = 0;
    for (int row = 0; row < size; row++) {
        for (int column = 0; column < size; column++) {
            bool is_active = false;
            for (int feature = 0; feature < map->shape.features && !is_active; feature++)
                is_active =
                    map->activity[st_patch_row(map, patch, feature, row) + column] > threshold;
            count += is_active;
        }
    }
    return count;
}

/* Sets findings[view] for `views` runs of `count` values. */
ST_KERNEL st_status kernel_inspect(const float *values, int views, int64_t count,
                                   int32_t *findings);

ST_KERNEL st_status kernel_resample(const st_map *input, const st_resampling *resampling,
                                    const st_map *output);

/* Per eye: all activity, then gain * disparity (* activity, if `weighted`) if the map has any. A
 * slab fills its own part of each row. */
ST_KERNEL st_status kernel_flatten(const st_map *input, float gain, bool weighted, st_rows output);

/* st_patch_count_active of each patch. */
ST_KERNEL st_status kernel_count_active(const st_map *input, const st_patch *patches, int count,
                                        int size, float threshold, int32_t *counts);

/* Copies each patch of `values`, which is the map's activity or disparity, to its target row. */
ST_KERNEL st_status kernel_copy_patches(const st_map *input, const float *values,
                                        const st_patch *patches, int count, int size, float *rows);

struct st_map_kernels {
    __typeof__(kernel_inspect) *inspect;
    __typeof__(kernel_resample) *resample;
    __typeof__(kernel_flatten) *flatten;
    __typeof__(kernel_count_active) *count_active;
    __typeof__(kernel_copy_patches) *copy_patches;
};

#ifdef __cplusplus
}
#endif
