/* Divides a map into tasks: bands of rows, each within one feature of one view. */
#pragma once

#include "kernels/map.h"

/* As a height, gives whole planes. */
constexpr int ALL_ROWS = ST_MAX_SIDE;

typedef struct {
    int view, level, feature;
    int first_row, rows;
} band;

/* In one view. `features` need not be the map's own count, for a task that makes several at once.
 */
static inline int64_t bands_of_level(const st_map *map, int level, int features, int height) {
    return st_parts(map->shape.level[level].rows, height) * features;
}

static inline int64_t bands_of_view(const st_map *map, int features, int height) {
    int64_t count = 0;
    for (int level = 0; level < map->shape.levels; level++)
        count += bands_of_level(map, level, features, height);
    return count;
}

static inline int64_t band_count(const st_map *map, int features, int height) {
    return st_map_views(map) * bands_of_view(map, features, height);
}

/* Bands go by view first, so that two threads each keep to one eye. */
static inline band band_at(const st_map *map, int features, int height, int64_t index) {
    const int64_t per_view = st_max(bands_of_view(map, features, height), 1);
    const int view = (int)(index / per_view);
    int level = 0;
    for (index %= per_view; index >= bands_of_level(map, level, features, height); level++)
        index -= bands_of_level(map, level, features, height);
    const int rows = map->shape.level[level].rows;
    const int64_t per_plane = st_parts(rows, height);
    const int first_row = (int)(index % per_plane) * height;
    return (band){
        .view = view,
        .level = level,
        .feature = (int)(index / per_plane),
        .first_row = first_row,
        .rows = (int)st_min(height, rows - first_row),
    };
}

static inline int widest_level(const st_map *map) {
    int64_t columns = 0;
    for (int level = 0; level < map->shape.levels; level++)
        columns = st_max(columns, map->shape.level[level].columns);
    return (int)columns;
}
