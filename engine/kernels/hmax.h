/* The kernels of HMAX, stereo and classic. */
#pragma once

#include <math.h>

#include "kernels/map.h"

#ifdef __cplusplus
extern "C" {
#endif

/* Scores this close count as equal, so that rounding does not choose among them. */
constexpr float ST_TIE = 1e-5F;

/* Filter (orientations - k) is filter k mirrored from left to right. */
typedef struct {
    const float *filters; /* laid out as st_gabor_index says */
    int32_t orientations, size;
    st_normalization normalize;
    bool rectify;
    float least_energy; /* the floor under the divisor */
} st_gabors;

/* Filters are kept in groups, by column, row and then filter, so that one load brings a weight of
 * each. Zeros fill up the last group, and the rows to a multiple of the same number. */
constexpr int ST_GABOR_GROUP = 4;

ST_INLINE int64_t st_gabor_index(const st_gabors *gabors, int filter, int row, int column) {
    const int64_t rows = st_round_up(gabors->size, ST_GABOR_GROUP);
    const int64_t group = filter / ST_GABOR_GROUP;
    return ((group * gabors->size + column) * rows + row) * ST_GABOR_GROUP +
           filter % ST_GABOR_GROUP;
}

/* Windows over `scales` input levels, from an output level's `source` on. */
typedef struct {
    const st_span *spans;
    int32_t scales;
    int32_t first_span[ST_MAX_LEVELS];
} st_pooling;

/* What an output level covers of one input level: a span for each of its rows, and then for each
 * of its columns. A span may be empty, except at scale 0. */
ST_INLINE const st_span *st_pooling_spans(const st_pooling *pooling, const st_shape *output,
                                          int level, int scale) {
    const int64_t per_scale = output->level[level].rows + output->level[level].columns;
    return pooling->spans + pooling->first_span[level] + scale * per_scale;
}

/* Where a pooled unit's maximum came from, within the same view and feature. */
typedef struct [[gnu::aligned(8)]] {
    int32_t level; /* ST_NO_WINNER if the maximum was not above the floor */
    uint16_t row, column;
} st_winner;

constexpr int ST_NO_WINNER = -1;

/* The winner is the first unit, by level, row and column, that reaches this. */
ST_INLINE float st_winning_value(float maximum) {
    return maximum - fabsf(maximum) * ST_TIE;
}

ST_INLINE float st_winner_disparity(const st_map *map, int view, int feature, st_winner winner) {
    if (winner.level == ST_NO_WINNER)
        return 0;
    const st_patch place = {view, winner.level, winner.row, winner.column, 0};
    return map->disparity[st_patch_row(map, &place, feature, 0)];
}

/* The part of a level to which one feature is confined. It may be empty. */
typedef struct {
    st_span rows, columns;
} st_region;

/* `regions` go by feature of the whole map and by level. nullptr stands for whole levels. */
ST_INLINE st_region st_region_of(const st_region *regions, const st_map *map, int feature,
                                 int level) {
    if (regions)
        return regions[(int64_t)(map->first_feature + feature) * map->shape.levels + level];
    const st_region whole = {{0, map->shape.level[level].rows},
                             {0, map->shape.level[level].columns}};
    return whole;
}

/* What a pooling kernel reads and fills. `values` is laid out as the input, the rest as the output.
 */
typedef struct {
    const float *values;
    float *maxima;
    st_winner *winners; /* may be nullptr */
    float floor;
} st_contest;

/* A shift d costs c(d) = sum of A |A - B| / (1 + |A - B|) over the window. That is the sum of A
 * less the score v(d), and keeps more digits where it matters, at good matches. */
typedef struct {
    float threshold;
    int32_t window, rows;
    st_span shifts[ST_MAX_LEVELS]; /* the whole cells to try, at each level */
    int32_t most_shifts;           /* at any level */
} st_matching;

/* A disparity of d lies at x - d in the right eye, seen from the left, and the reverse. */
ST_INLINE int st_match_direction(int view) {
    return view % 2 ? 1 : -1;
}

/* How far to the right of a unit the leftmost of its possible matches lies. */
ST_INLINE int st_leftmost_match(st_span shifts, int direction) {
    return direction > 0 ? shifts.first : -(shifts.first + shifts.count - 1);
}

constexpr int ST_TEMPLATE_BLOCK = ST_SLAB_MULTIPLE;

/* One unit of a block of templates. */
typedef struct [[gnu::aligned(64)]] {
    float activity[ST_TEMPLATE_BLOCK];
    float disparity[ST_TEMPLATE_BLOCK];
    float product[ST_TEMPLATE_BLOCK]; /* of the two */
} st_template_unit;

/* A unit that counts in a sparse template. */
typedef struct [[gnu::aligned(16)]] {
    int32_t feature;
    uint16_t row, column;
    float activity, disparity;
} st_afferent;

/* A row of a template goes by column and feature. Zeros fill it up to this many values. */
ST_INLINE int64_t st_template_row_length(int size, int features) {
    return st_round_up((int64_t)size * features, ST_TEMPLATE_BLOCK);
}

/* A dense dictionary has `units` and `rows`, and its last block is filled up with blank templates.
 * A sparse one has `afferents` instead. */
typedef struct {
    const st_template_unit *units; /* by block, row, column and feature */
    const float *rows;             /* by template and row: activity, then disparity; host only */
    const st_afferent *afferents;  /* by template */
    const int64_t *first_afferent; /* by template, and then their count */
    const float *energy;           /* |t|^2, by template */
    const float *sharpness;        /* 1 / k, by template */
    int32_t size;
    float relative, absolute; /* both divided by the variance */
    float mismatch;
    bool weighted;
} st_dictionary;

/* What will be read of a map. A kernel is free to leave the rest out. */
typedef struct {
    const st_region *regions;    /* nothing outside them; nullptr stands for whole levels */
    bool only_peaks;             /* each feature's winner, to which the others may lose as 0 */
    const st_matching *matching; /* with only_peaks: also what this reads to match the winners */
} st_needs;

ST_KERNEL st_status kernel_gabor(const st_map *input, const st_gabors *gabors,
                                 const st_map *output);

/* A silenced unit has 0 for its disparity too, if `output` has any. */
ST_KERNEL st_status kernel_inhibit(const st_map *input, float level, const st_map *output);

/* The maximum of each window. */
ST_KERNEL st_status kernel_pool(const st_map *input, const st_pooling *pooling,
                                const st_map *output, st_contest contest);

/* The maximum of each feature of each view, over its regions. */
ST_KERNEL st_status kernel_peak(const st_map *input, const st_region *regions, st_contest contest);

/* Gives each unit of `output` the disparity that `input` holds for its winner. */
ST_KERNEL st_status kernel_carry(const st_map *input, const st_winner *winners,
                                 const st_map *output);

/* The same for an input that holds none: only the winners are matched. */
ST_KERNEL st_status kernel_match_at(const st_map *input, const st_matching *matching,
                                    const st_winner *winners, const st_map *output);

/* Fills in the disparity of every unit of a map with two eyes. */
ST_KERNEL st_status kernel_match_dense(const st_map *map, const st_matching *matching);

/* The responses of the templates of `output`'s slab; by shape alone if `input` has no disparity. */
ST_KERNEL st_status kernel_templates(const st_map *input, const st_dictionary *dictionary,
                                     st_needs needs, const st_map *output);

/* The same for a sparse dictionary. */
ST_KERNEL st_status kernel_sparse_templates(const st_map *input, const st_dictionary *dictionary,
                                            st_needs needs, const st_map *output);

struct st_hmax_kernels {
    __typeof__(kernel_gabor) *gabor;
    __typeof__(kernel_inhibit) *inhibit;
    __typeof__(kernel_pool) *pool;
    __typeof__(kernel_peak) *peak;
    __typeof__(kernel_carry) *carry;
    __typeof__(kernel_match_at) *match_at;
    __typeof__(kernel_match_dense) *match_dense;
    __typeof__(kernel_templates) *templates;
    __typeof__(kernel_sparse_templates) *sparse_templates;
};

#ifdef __cplusplus
}
#endif
