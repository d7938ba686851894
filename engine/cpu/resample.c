/* Separable weighted sums. Sums down a column are vectors as they stand. A band of LANES rows is
 * then transposed, so that the sums along its rows are vectors too. */
#include "core/parallel.h"
#include "cpu/bands.h"
#include "cpu/simd.h"

/* Independent sums that hide the latency of a multiply-add. */
constexpr int CHAINS = 4;

typedef struct {
    const st_map *input, *output;
    const st_resampling *resampling;
} resample_job;

/* The spans and weights of some output rows or columns. */
typedef struct {
    const st_span *spans;
    const float *weights;
    int64_t taps;
    int count;
} axis_table;

static axis_table table_from(const st_resampling *resampling, int first, int count) {
    const int64_t taps = resampling->taps;
    return (axis_table){resampling->spans + first, resampling->weights + first * taps, taps, count};
}

ALWAYS_INLINE void sum_strip(const float *source, int64_t pitch, const float *weights, int taps,
                             int vectors, vec *tiles) {
    vec sums[CHAINS] = {};
    for (int tap = 0; tap < taps; tap++, source += pitch)
        for (int64_t i = 0; i < vectors; i++)
            sums[i] += weights[tap] * vec_load(source + i * LANES);
    for (int64_t i = 0; i < vectors; i++)
        tiles[i * LANES] = sums[i];
}

/* Leaves in lane r of columns[x] the sum for row r of the band, at input column x. */
static void sum_down(const float *plane, int64_t width, axis_table rows, vec *columns) {
    const int64_t strip = (int64_t)CHAINS * LANES;
    for (int row = 0; row < LANES; row++) {
        const int64_t used = st_min(row, rows.count - 1); /* spare lanes repeat the last row */
        const st_span span = rows.spans[used];
        const float *weights = rows.weights + used * rows.taps;
        const float *source = plane + span.first * width;
        int64_t x = 0;
        for (; x + strip < width + LANES; x += strip)
            sum_strip(source + x, width, weights, span.count, CHAINS, columns + x + row);
        for (; x < width; x += LANES)
            sum_strip(source + x, width, weights, span.count, 1, columns + x + row);
    }
    for (int64_t x = 0; x < width; x += LANES)
        vec_transpose(columns + x);
}

static void sum_across(const vec *columns, axis_table table, int rows, float lowest,
                       float *target) {
    for (int64_t x = 0; x < table.count; x += LANES) {
        vec tile[LANES];
        for (int i = 0; i < LANES; i++) {
            const int64_t used = st_min(x + i, table.count - 1);
            const st_span span = table.spans[used];
            const float *weights = table.weights + used * table.taps;
            vec sum = weights[0] * columns[span.first];
            for (int tap = 1; tap < span.count; tap++)
                sum += weights[tap] * columns[span.first + tap];
            tile[i] = vec_max(sum, vec_splat(lowest));
        }
        vec_transpose(tile);
        for (int64_t row = 0; row < rows; row++)
            vec_store_upto(target + row * table.count + x, tile[row], table.count - x);
    }
}

static st_status resample_band(const void *context, int64_t index, void *scratch) {
    const resample_job *job = context;
    const st_map *input = job->input;
    const st_map *output = job->output;
    const band at = band_at(output, output->shape.features, LANES, index);
    const st_level *level = &output->shape.level[at.level];
    const int first_span = job->resampling->first_span[at.level];

    sum_down(input->activity + st_map_plane(input, at.view, level->source, at.feature),
             input->shape.level[level->source].columns,
             table_from(job->resampling, first_span + at.first_row, at.rows), scratch);
    float *plane = output->activity + st_map_plane(output, at.view, at.level, at.feature);
    sum_across(scratch, table_from(job->resampling, first_span + level->rows, level->columns),
               at.rows, job->resampling->lowest, plane + (int64_t)at.first_row * level->columns);
    return ST_OK;
}

st_status kernel_resample(const st_map *input, const st_resampling *resampling,
                          const st_map *output) {
    const size_t scratch_bytes = st_round_up(widest_level(input), LANES) * sizeof(vec);
    return st_parallel_for(band_count(output, output->shape.features, LANES), scratch_bytes,
                           resample_band, &(resample_job){input, output, resampling});
}
