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
    int64_t width, height;
    const st_span *rows, *columns;
    vec *column_maxima; /* lane r of [x] is for row r of the band, at input column x */
    vec *maxima;        /* the same by window */
} pooled_level;

static pooled_level level_of_band(const pool_job *job, band at, int scale) {
    const st_level *level = &job->output->shape.level[at.level];
    const int source = level->source + scale;
    const st_span *spans = st_pooling_spans(job->pooling, &job->output->shape, at.level, scale);
    return (pooled_level){
        .values = job->contest.values + st_map_plane(job->input, at.view, source, at.feature),
        .width = job->input->shape.level[source].columns,
        .height = job->input->shape.level[source].rows,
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

static void max_down(const pooled_level *level, int rows) {
    vec *columns = level->column_maxima;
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

static void max_across(const pooled_level *level, int windows) {
    for (int x = 0; x < windows; x++) {
        const st_span span = level->columns[x];
        vec maximum = vec_splat(-INFINITY);
        for (int i = 0; i < span.count; i++)
            maximum = vec_max(maximum, level->column_maxima[span.first + i]);
        level->maxima[x] = maximum;
    }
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

/* The same in one column, which is known to reach `cutoff`. So looking further down does no harm,
 * and every search can take `steps`, whatever its level: the loop's end is then predicted. */
static inline st_winner find_in_column(const pooled_level *level, int first_row, int column,
                                       int steps, float cutoff) {
    int found = first_row;
    for (int row = (int)st_min(first_row + steps, level->height) - 1; row >= first_row; row--)
        found = level->values[row * level->width + column] >= cutoff ? row : found;
    return (st_winner){.row = found, .column = column};
}

/* For each row of a band, the first scale at which window x reaches the cutoff, and there the first
 * and the last column that do. */
typedef struct {
    vec scale, first, last;
} contenders;

static inline contenders find_contenders(const pooled_level *sources, int scales, int x,
                                         vec cutoff) {
    contenders found = {.last = vec_splat(-1)};
    for (int scale = 0; scale < scales; scale++) {
        const st_span span = sources[scale].columns[x];
        vec first = vec_splat(INFINITY), last = vec_splat(-1),
            column = vec_splat((float)span.first);
        for (int i = 0; i < span.count; i++, column += 1) {
            const mask reaches =
                vec_less_equal(cutoff, sources[scale].column_maxima[span.first + i]);
            first = vec_min(first, vec_select(reaches, column, vec_splat(INFINITY)));
            last = vec_select(reaches, column, last);
        }
        const mask wins = vec_less_equal(first, last) & vec_less(found.last, found.first);
        found.scale = vec_select(wins, vec_splat((float)scale), found.scale);
        found.first = vec_select(wins, first, found.first);
        found.last = vec_select(wins, last, found.last);
    }
    found.last = vec_max(found.last, found.first); /* none does if an overflow made NaN */
    return found;
}

static void find_winners(const pool_job *job, band at, const pooled_level *sources, int scales,
                         int x, vec maximum, st_winner *winners) {
    const st_level *level = &job->output->shape.level[at.level];
    const int64_t pitch = level->columns;
    for (int row = 0; row < at.rows; row++)
        winners[row * pitch] = (st_winner){.level = ST_NO_WINNER};
    unsigned contested = mask_bits(vec_less(vec_splat(job->contest.floor), maximum));
    contested &= lanes_within(at.rows);
    if (!contested)
        return;

    const vec cutoff = maximum - vec_abs(maximum) * ST_TIE;
    const contenders found = find_contenders(sources, scales, x, cutoff);
    const int tallest = st_pooling_spans(job->pooling, &job->output->shape, at.level, 0)->count;
    for (; contested; contested &= contested - 1) {
        const int row = __builtin_ctz(contested);
        const int scale = (int)found.scale[row], first = (int)found.first[row];
        const st_span columns = {first, (int)found.last[row] - first + 1};
        const pooled_level *from = &sources[scale];
        const st_span rows = from->rows[row];
        st_winner winner = columns.count == 1
                               ? find_in_column(from, rows.first, first,
                                                (int)st_max(tallest, rows.count), cutoff[row])
                               : find_winner(from->values, from->width, rows, columns, cutoff[row]);
        winner.level = level->source + scale;
        winners[row * pitch] = winner;
    }
}

static st_status pool_band(const void *context, int64_t index, void *scratch) {
    const pool_job *job = context;
    const band at = band_at(job->output, job->output->shape.features, LANES, index);
    const int scales = job->pooling->scales;
    const int width = job->output->shape.level[at.level].columns;
    pooled_level sources[ST_MAX_LEVELS];
    vec *room = scratch;
    for (int scale = 0; scale < scales; scale++) {
        pooled_level *source = &sources[scale];
        *source = level_of_band(job, at, scale);
        source->maxima = room;
        source->column_maxima = room + width;
        room += width + st_round_up(source->width, LANES);
        max_down(source, at.rows);
        max_across(source, width);
    }

    const int64_t start =
        st_map_plane(job->output, at.view, at.level, at.feature) + (int64_t)at.first_row * width;
    for (int x = 0; x < width; x++) {
        vec maximum = vec_splat(-INFINITY);
        for (int scale = 0; scale < scales; scale++)
            maximum = vec_max(maximum, sources[scale].maxima[x]);
        for (int64_t row = 0; row < at.rows; row++)
            job->contest.maxima[start + row * width + x] = maximum[row];
        if (job->contest.winners)
            find_winners(job, at, sources, scales, x, maximum, job->contest.winners + start + x);
    }
    return ST_OK;
}

st_status kernel_pool(const st_map *input, const st_pooling *pooling, const st_map *output,
                      st_contest contest) {
    const int64_t vectors = widest_level(output) + st_round_up(widest_level(input), LANES);
    return st_parallel_for(band_count(output, output->shape.features, LANES),
                           pooling->scales * vectors * sizeof(vec), pool_band,
                           &(pool_job){input, output, pooling, contest, nullptr});
}

static inline vec raise_maxima(vec maxima, const float *values, int64_t count) {
    int64_t i = 0;
    for (; i + LANES <= count; i += LANES)
        maxima = vec_max(maxima, vec_load(values + i));
    const mask left = vec_less(vec_lane_numbers(), vec_splat((float)(count - i)));
    return vec_max(maxima, vec_select(left, vec_load(values + i), maxima));
}

static float largest_of(const float *plane, int64_t width, st_region region) {
    if (region.rows.count == 0)
        return -INFINITY;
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
