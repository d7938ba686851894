/* The responses of one template at a list of places, which may lie anywhere in a level. */
#pragma once

#include "cpu/simd.h"
#include "kernels/hmax.h"

/* Within a level the units go by row, column and feature, so that a row of a patch is one run. */
typedef struct {
    const st_map *input, *output;
    const st_dictionary *dictionary;
    float *activity, *disparity; /* each level starts where it does in the input */
    float *energy;               /* the sum of f^2 over a patch, by view and cell of the output */
} packed_map;

st_status pack_map(const st_map *input, const st_dictionary *dictionary, const st_map *output,
                   st_arena *memory, packed_map *packed);

/* What one level of one view of the output is made from. */
typedef struct {
    const packed_map *map;
    int view, level;
    float *activity, *disparity, *energy;
    int64_t pitch; /* units in a row */
} packed_level;

packed_level packed_level_of(const packed_map *map, int view, int level);

typedef struct {
    int32_t cell;   /* of the output */
    int64_t corner; /* of its patch, among the packed units */
} listed_place;

static inline listed_place place_at(const packed_level *level, int row, int column) {
    return (listed_place){
        .cell = row * level->map->output->shape.level[level->level].columns + column,
        .corner = row * level->pitch + (int64_t)column * level->map->input->shape.features,
    };
}

/* Sets a feature of the output at 1 to LANES places, and gives the largest of those responses. */
float respond_at(const packed_level *level, int feature, const listed_place *places, int count);
