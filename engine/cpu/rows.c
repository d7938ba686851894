/* Passes over the rows and columns of a matrix. They are bound by memory, and are left to the
 * compiler to vectorise where it can. */
#include "kernels/algebra.h"

#include <math.h>

#include "core/parallel.h"
#include "cpu/simd.h"

constexpr int TASK_VALUES = 1 << 15;
constexpr int STRIP_COLUMNS = 2048; /* the sums of a strip stay in the first-level cache */

/* What a pass reads and writes; each uses only some of it. */
typedef struct row_pass {
    void (*visit)(const struct row_pass *pass, int64_t row);
    st_matrix source, target;
    const double *offsets, *scales;
    float low, high;
    void *results;
} row_pass;

static void *row_of(st_matrix matrix, int64_t row) {
    return st_row_block(matrix, row, 1).values;
}

static int64_t rows_a_task(const row_pass *pass) {
    return st_parts(TASK_VALUES, st_max(pass->source.columns, 1));
}

static st_status visit_rows(const void *job, int64_t index, void *) {
    const row_pass *pass = job;
    const int64_t count = rows_a_task(pass);
    const int64_t end = st_min((index + 1) * count, pass->source.rows);
    for (int64_t row = index * count; row < end; row++)
        pass->visit(pass, row);
    return ST_OK;
}

static st_status run_pass(row_pass pass) {
    return st_parallel_for(st_parts(pass.source.rows, rows_a_task(&pass)), 0, visit_rows, &pass);
}

ALWAYS_INLINE void convert_row_as(const row_pass *pass, int64_t row, st_precision from,
                                  st_precision to) {
    const void *source = row_of(pass->source, row);
    void *target = row_of(pass->target, row);
    const double *offsets = pass->offsets, *scales = pass->scales;
    const int64_t columns = pass->source.columns;
    for (int64_t i = 0; i < columns; i++) {
        double value = from == ST_DOUBLE ? ((const double *)source)[i] : ((const float *)source)[i];
        if (offsets)
            value -= offsets[i];
        if (scales)
            value *= scales[i];
        if (to == ST_DOUBLE)
            ((double *)target)[i] = value;
        else
            ((float *)target)[i] = (float)value;
    }
}

static void convert_row(const row_pass *pass, int64_t row) {
    const st_precision from = pass->source.precision, to = pass->target.precision;
    if (from == ST_SINGLE && to == ST_SINGLE)
        convert_row_as(pass, row, ST_SINGLE, ST_SINGLE);
    else if (from == ST_SINGLE)
        convert_row_as(pass, row, ST_SINGLE, ST_DOUBLE);
    else if (to == ST_SINGLE)
        convert_row_as(pass, row, ST_DOUBLE, ST_SINGLE);
    else
        convert_row_as(pass, row, ST_DOUBLE, ST_DOUBLE);
}

st_status kernel_convert(st_matrix source, const double *offsets, const double *scales,
                         st_matrix target) {
    return run_pass((row_pass){convert_row, source, target, .offsets = offsets, .scales = scales});
}

st_status kernel_accumulate(const float *values, int64_t count, double *totals) {
    for (int64_t i = 0; i < count; i++)
        totals[i] += values[i];
    return ST_OK;
}

st_status kernel_square(double *values, int64_t count) {
    for (int64_t i = 0; i < count; i++)
        values[i] *= values[i];
    return ST_OK;
}

/* Short rows are cut into a strip for each thread, in whole cache lines. */
static int64_t strip_columns(st_matrix source) {
    return st_min(st_round_up(st_parts(st_max(source.columns, 1), st_threads()), 16),
                  STRIP_COLUMNS);
}

static st_status average_strip(const void *job, int64_t index, void *) {
    const row_pass *pass = job;
    const int64_t width = strip_columns(pass->source), first = index * width;
    const st_matrix strip = st_column_block(pass->source, first, width);
    const double *centres = pass->offsets ? pass->offsets + first : nullptr;
    double sums[STRIP_COLUMNS] = {};
    for (int64_t row = 0; row < strip.rows; row++) {
        const float *values = row_of(strip, row);
        for (int64_t i = 0; i < strip.columns; i++)
            sums[i] += centres ? (values[i] - centres[i]) * (values[i] - centres[i]) : values[i];
    }
    double *means = (double *)pass->results + first;
    for (int64_t i = 0; i < strip.columns; i++)
        means[i] = sums[i] / (double)strip.rows;
    return ST_OK;
}

st_status kernel_column_means(st_matrix source, const double *centres, double *means) {
    const row_pass pass = {.source = source, .offsets = centres, .results = means};
    return st_parallel_for(st_parts(source.columns, strip_columns(source)), 0, average_strip,
                           &pass);
}

static int64_t first_outside(const float *values, int64_t count, float low, float high) {
    const unsigned all_lanes = (1U << LANES) - 1;
    int64_t i = 0;
    for (; i + LANES <= count; i += LANES) {
        const vec next = vec_load(values + i);
        if ((mask_bits(vec_less_equal(vec_splat(low), next)) &
             mask_bits(vec_less_equal(next, vec_splat(high)))) != all_lanes)
            break;
    }
    for (; i < count; i++)
        if (!(values[i] >= low && values[i] <= high))
            return i;
    return -1;
}

static void search_row(const row_pass *pass, int64_t row) {
    int64_t *firsts = pass->results;
    firsts[row] =
        first_outside(row_of(pass->source, row), pass->source.columns, pass->low, pass->high);
}

st_status kernel_find_outside(st_matrix source, float low, float high, int64_t *firsts) {
    return run_pass((row_pass){search_row, source, .low = low, .high = high, .results = firsts});
}

static void find_row_peak(const row_pass *pass, int64_t row) {
    const float *values = row_of(pass->source, row);
    const int64_t count = pass->source.columns;
    float peak = 0;
    for (int64_t i = 0; i < count; i++) {
        const int64_t next = first_outside(values + i, count - i, -fabsf(peak), fabsf(peak));
        if (next < 0)
            break;
        i += next;
        peak = values[i];
    }
    ((float *)pass->results)[row] = peak;
}

st_status kernel_row_peaks(st_matrix source, float *peaks) {
    return run_pass((row_pass){find_row_peak, source, .results = peaks});
}

static void scale(const float *source, int64_t count, double factor, float *target) {
    for (int64_t i = 0; i < count; i++)
        target[i] = (float)(source[i] * factor);
}

static void scale_row(const row_pass *pass, int64_t row) {
    float *values = row_of(pass->source, row);
    scale(values, pass->source.columns, pass->scales[row], values);
}

st_status kernel_scale_rows(st_matrix matrix, const double *factors) {
    return run_pass((row_pass){scale_row, matrix, .scales = factors});
}

/* In double, where no float's square overflows or vanishes. */
static double squared_length(const float *values, int64_t count) {
    constexpr int SUMS = 16; /* independent, so that they can be the lanes of vectors */
    double sums[SUMS] = {}, total = 0;
    int64_t i = 0;
    for (; i + SUMS <= count; i += SUMS)
        for (int k = 0; k < SUMS; k++)
            sums[k] += (double)values[i + k] * values[i + k];
    for (; i < count; i++)
        total += (double)values[i] * values[i];
    for (int k = 0; k < SUMS; k++)
        total += sums[k];
    return total;
}

static void normalize_row(const row_pass *pass, int64_t row) {
    const float *values = row_of(pass->source, row);
    const double length = sqrt(squared_length(values, pass->source.columns));
    scale(values, pass->source.columns, length > 0 ? 1 / length : 0, row_of(pass->target, row));
}

st_status kernel_normalize_rows(st_matrix source, st_matrix target) {
    return run_pass((row_pass){normalize_row, source, .target = target});
}

typedef struct {
    const float *values;
    int64_t count;
    float offset;
    float *results;
} log_job;

static st_status log_run(const void *job, int64_t index, void *) {
    const log_job work = *(const log_job *)job;
    const int64_t end = st_min((index + 1) * TASK_VALUES, work.count);
    for (int64_t i = index * TASK_VALUES; i < end; i++)
        work.results[i] = logf(work.values[i] + work.offset);
    return ST_OK;
}

st_status kernel_offset_log(const float *values, int64_t count, float offset, float *results) {
    const log_job job = {values, count, offset, results};
    return st_parallel_for(st_parts(count, TASK_VALUES), 0, log_run, &job);
}
