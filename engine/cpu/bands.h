/* Divides a map into tasks: bands of rows, each within one feature of one view. */
#pragma once

#include "kernels/map.h"

/* As a height, gives whole planes. */
constexpr int ALL_ROWS = ST_MAX_SIDE;

typedef struct {
    int view, level, feature;
    int first_row, rows;
} band;

/* `features` need not be the map's own count, for a task that makes several at once. */
static inline int64_t bands_of_level(const st_map *map, int level, int features, int height) {
    return st_parts(map->shape.level[level].rows, height) * features * st_map_views(map);
}

static inline int64_t band_count(const st_map *map, int features, int height) {
    int64_t count = 0;
    for (int level = 0; level < map->shape.levels; level++)
        count += bands_of_level(map, level, features, height);
    return count;
}

static inline band band_at(const st_map *map, int features, int height, int64_t index) {
    int level = 0;
    for (; index >= bands_of_level(map, level, features, height); level++)
        index -= bands_of_level(map, level, features, height);
    const int rows = map->shape.level[level].rows;
    const int64_t per_plane = st_parts(rows, height);
    const int64_t plane = index / per_plane;
    const int first_row = (int)(index % per_plane) * height;
    return (band){
        .view = (int)(plane / features),
        .level = level,
        .feature = (int)(plane % features),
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
