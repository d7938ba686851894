/* Maxima and their winners. As in resampling, maxima are taken down the columns first, and along
 * the rows once a band of LANES rows is transposed. */
#include "core/parallel.h"
#include "cpu/bands.h"
#include "cpu/simd.h"
#include "kernels/hmax.h"

constexpr int CHAINS = 4;

typedef struct {
    const st_map *input, *output;
    const st_pooling *pooling;
    st_contest contest;
    const st_region *regions;
} pool_job;

/* One input level, as a band of the output sees it. */
typedef struct {
    const float *values;
    int64_t width;
    const st_span *rows, *columns;
} pooled_level;

static pooled_level level_of_band(const pool_job *job, band at, int scale) {
    const st_level *level = &job->output->shape.level[at.level];
    const int source = level->source + scale;
    const st_span *spans = st_pooling_spans(job->pooling, &job->output->shape, at.level, scale);
    return (pooled_level){
        .values = job->contest.values + st_map_plane(job->input, at.view, source, at.feature),
        .width = job->input->shape.level[source].columns,
        .rows = spans + at.first_row,
        .columns = spans + level->rows,
    };
}

ALWAYS_INLINE void max_strip(const float *source, int64_t pitch, int rows, int vectors,
                             vec *tiles) {
    vec maxima[CHAINS];
    for (int i = 0; i < vectors; i++)
        maxima[i] = vec_splat(-INFINITY);
    for (int row = 0; row < rows; row++, source += pitch)
        for (int64_t i = 0; i < vectors; i++)
            maxima[i] = vec_max(maxima[i], vec_load(source + i * LANES));
    for (int64_t i = 0; i < vectors; i++)
        tiles[i * LANES] = maxima[i];
}

/* Leaves in lane r of columns[x] the maximum for row r of the band, at input column x. */
static void max_down(const pooled_level *level, int rows, vec *columns) {
    const int64_t width = level->width;
    const int64_t strip = (int64_t)CHAINS * LANES;
    for (int row = 0; row < rows; row++) {
        const st_span span = level->rows[row];
        const float *source = level->values + span.first * width;
        int64_t x = 0;
        for (; x + strip < width + LANES; x += strip)
            max_strip(source + x, width, span.count, CHAINS, columns + x + row);
        for (; x < width; x += LANES)
            max_strip(source + x, width, span.count, 1, columns + x + row);
    }
    for (int64_t x = 0; x < width; x += LANES)
        vec_transpose(columns + x);
}

static void max_across(const vec *columns, const st_span *spans, int count, vec *maxima) {
    for (int x = 0; x < count; x++) {
        vec maximum = vec_splat(-INFINITY);
        for (int i = 0; i < spans[x].count; i++)
            maximum = vec_max(maximum, columns[spans[x].first + i]);
        maxima[x] = maximum;
    }
}

/* The lanes of a vector that lie within the `room` left in an array. */
static inline unsigned lanes_within(int64_t room) {
    return (1U << st_min(room, LANES)) - 1;
}

/* The first unit of a window, by row and column, that reaches `cutoff`. Where it lies cannot be
 * predicted, so every row is searched, from the last up, without a branch. */
static inline st_winner find_winner(const float *values, int64_t width, st_span rows,
                                    st_span columns, float cutoff) {
    /* row << 16 | column, within the window; the last unit stands in if an overflow made NaN */
    uint32_t first = (uint32_t)(rows.count - 1) << 16 | (uint32_t)(columns.count - 1);
    for (int x = 0; x < columns.count; x += LANES) {
        const float *strip = values + rows.first * width + columns.first + x;
        const unsigned within = lanes_within(columns.count - x);
        uint32_t found = UINT32_MAX; /* row << 16 | lanes */
        for (int row = rows.count - 1; row >= 0; row--) {
            const vec units = vec_load(strip + row * width);
            const unsigned lanes = mask_bits(vec_less_equal(vec_splat(cutoff), units)) & within;
            found = lanes ? (uint32_t)row << 16 | lanes : found;
        }
        const uint32_t place = (found & 0xffff0000U) | (uint32_t)(x + __builtin_ctz(found));
        first = place < first ? place : first;
    }
    return (st_winner){.row = rows.first + (first >> 16),
                       .column = columns.first + (first & 0xffff)};
}

static st_status pool_band(const void *context, int64_t index, void *scratch) {
    const pool_job *job = context;
    const band at = band_at(job->output, job->output->shape.features, LANES, index);
    const st_level *level = &job->output->shape.level[at.level];
    const int scales = job->pooling->scales;
    const int64_t width = level->columns;
    vec *maxima = scratch; /* by scale and column */
    vec *columns = maxima + scales * width;
    pooled_level sources[ST_MAX_LEVELS];
    for (int scale = 0; scale < scales; scale++) {
        sources[scale] = level_of_band(job, at, scale);
        max_down(&sources[scale], at.rows, columns);
        max_across(columns, sources[scale].columns, level->columns, maxima + scale * width);
    }

    const int64_t start =
        st_map_plane(job->output, at.view, at.level, at.feature) + at.first_row * width;
    for (int x = 0; x < width; x++) {
        vec maximum = maxima[x];
        for (int scale = 1; scale < scales; scale++)
            maximum = vec_max(maximum, maxima[scale * width + x]);
        for (int row = 0; row < at.rows; row++)
            job->contest.maxima[start + row * width + x] = maximum[row];
        if (!job->contest.winners)
            continue;

        const vec cutoff = maximum - vec_abs(maximum) * ST_TIE;
        vec winning_scale = {};
        for (int scale = scales - 1; scale >= 0; scale--)
            winning_scale = vec_select(vec_less_equal(cutoff, maxima[scale * width + x]),
                                       vec_splat((float)scale), winning_scale);
        st_winner *winners = job->contest.winners + start + x;
        for (int row = 0; row < at.rows; row++)
            winners[row * width] = (st_winner){.level = ST_NO_WINNER};
        unsigned contested = mask_bits(vec_less(vec_splat(job->contest.floor), maximum));
        for (contested &= lanes_within(at.rows); contested; contested &= contested - 1) {
            const int row = __builtin_ctz(contested);
            const int scale = (int)winning_scale[row];
            const pooled_level *from = &sources[scale];
            st_winner winner = find_winner(from->values, from->width, from->rows[row],
                                           from->columns[x], cutoff[row]);
            winner.level = level->source + scale;
            winners[row * width] = winner;
        }
    }
    return ST_OK;
}

st_status kernel_pool(const st_map *input, const st_pooling *pooling, const st_map *output,
                      st_contest contest) {
    const int64_t vectors =
        (int64_t)pooling->scales * widest_level(output) + st_round_up(widest_level(input), LANES);
    return st_parallel_for(band_count(output, output->shape.features, LANES), vectors * sizeof(vec),
                           pool_band, &(pool_job){input, output, pooling, contest, nullptr});
}

static inline vec raise_maxima(vec maxima, const float *values, int64_t count) {
    int64_t i = 0;
    for (; i + LANES <= count; i += LANES)
        maxima = vec_max(maxima, vec_load(values + i));
    const mask left = vec_less(vec_lane_numbers(), vec_splat((float)(count - i)));
    return vec_max(maxima, vec_select(left, vec_load(values + i), maxima));
}

static float largest_of(const float *plane, int64_t width, st_region region) {
    const float *corner = plane + region.rows.first * width + region.columns.first;
    vec maxima = vec_splat(-INFINITY);
    if (region.columns.count == width)
        return vec_largest(raise_maxima(maxima, corner, region.rows.count * width));
    for (int row = 0; row < region.rows.count; row++)
        maxima = raise_maxima(maxima, corner + row * width, region.columns.count);
    return vec_largest(maxima);
}

static st_status find_peak(const void *context, int64_t index, void *) {
    const pool_job *job = context;
    const st_shape *shape = &job->input->shape;
    const int view = (int)(index / shape->features);
    const int feature = (int)(index % shape->features);
    float maxima[ST_MAX_LEVELS];
    float maximum = -INFINITY;
    for (int k = 0; k < shape->levels; k++) {
        const float *plane = job->contest.values + st_map_plane(job->input, view, k, feature);
        maxima[k] = largest_of(plane, shape->level[k].columns,
                               st_region_of(job->regions, job->input, feature, k));
        maximum = maxima[k] > maximum ? maxima[k] : maximum;
    }
    job->contest.maxima[index] = maximum;
    if (!job->contest.winners)
        return ST_OK;

    st_winner winner = {.level = ST_NO_WINNER};
    const float cutoff = st_winning_value(maximum);
    for (int k = 0; maximum > job->contest.floor && k < shape->levels; k++) {
        if (maxima[k] >= cutoff) {
            const st_region region = st_region_of(job->regions, job->input, feature, k);
            winner = find_winner(job->contest.values + st_map_plane(job->input, view, k, feature),
                                 shape->level[k].columns, region.rows, region.columns, cutoff);
            winner.level = k;
            break;
        }
    }
    job->contest.winners[index] = winner;
    return ST_OK;
}

st_status kernel_peak(const st_map *input, const st_region *regions, st_contest contest) {
    return st_parallel_for((int64_t)st_map_views(input) * input->shape.features, 0, find_peak,
                           &(pool_job){.input = input, .contest = contest, .regions = regions});
}

static st_status carry_plane(const void *context, int64_t index, void *) {
    const pool_job *job = context;
    const band at = band_at(job->output, job->output->shape.features, ALL_ROWS, index);
    const int64_t start = st_map_plane(job->output, at.view, at.level, at.feature);
    const int64_t end = start + st_level_cells(&job->output->shape.level[at.level]);
    for (int64_t unit = start; unit < end; unit++)
        job->output->disparity[unit] =
            st_winner_disparity(job->input, at.view, at.feature, job->contest.winners[unit]);
    return ST_OK;
}

st_status kernel_carry(const st_map *input, const st_winner *winners, const st_map *output) {
    const pool_job job = {input, output, .contest.winners = (st_winner *)winners};
    return st_parallel_for(band_count(output, output->shape.features, ALL_ROWS), 0, carry_plane,
                           &job);
}
