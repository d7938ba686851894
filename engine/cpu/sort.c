/* Sorting and selecting. A line's candidates collect in a buffer, which is sorted and cut to the
 * wanted count whenever it fills; after that, most values fail one comparison and are skipped. */
#include <math.h>

#include "core/parallel.h"
#include "cpu/simd.h"
#include "kernels/tensor.h"

constexpr int VALUES_A_TASK = 1 << 14;
constexpr int LEAST_SPARE_ROOM = 16;
constexpr int MOST_FOR_INSERTION = 48;
constexpr int RADIX = 256;

typedef struct {
    st_lines lines;
    int64_t count, capacity, lines_a_task;
    bool descending;
    float *values, *places;
} sort_job;

static void insertion_sort(uint64_t *keys, int64_t count) {
    for (int64_t i = 1; i < count; i++) {
        const uint64_t key = keys[i];
        int64_t hole = i;
        for (; hole > 0 && keys[hole - 1] > key; hole--)
            keys[hole] = keys[hole - 1];
        keys[hole] = key;
    }
}

/* A stable sort by the byte at `shift`. */
static void distribute(const uint64_t *keys, int64_t count, int shift, uint64_t *sorted) {
    uint32_t starts[RADIX + 1] = {};
    for (int64_t i = 0; i < count; i++)
        starts[(keys[i] >> shift) % RADIX + 1]++;
    for (int digit = 1; digit < RADIX; digit++)
        starts[digit] += starts[digit - 1];
    for (int64_t i = 0; i < count; i++)
        sorted[starts[(keys[i] >> shift) % RADIX]++] = keys[i];
}

/* Keys of equal rank are in order already, so only the upper half needs sorting. */
static void sort_keys(uint64_t *keys, int64_t count, uint64_t *spare) {
    if (count <= MOST_FOR_INSERTION) {
        insertion_sort(keys, count);
        return;
    }
    for (int shift = 32; shift < 64; shift += 16) {
        distribute(keys, count, shift, spare);
        distribute(spare, count, shift + 8, keys);
    }
}

/* Whether none of the next LANES values comes before `bar`. */
static bool can_skip(const float *values, float bar, bool descending) {
    const vec next = vec_load(values), bars = vec_splat(bar);
    const mask lose = descending ? vec_less_equal(next, bars) : vec_less_equal(bars, next);
    return mask_bits(lose) == (1U << LANES) - 1;
}

static void sort_line(const sort_job *job, int64_t line, uint64_t *keys) {
    const int64_t length = job->lines.length, step = job->lines.inner;
    const float *values = job->lines.values + st_line_start(line, length, step);
    uint64_t *spare = keys + job->capacity, bar_key = UINT64_MAX;
    float bar = NAN;
    int64_t held = 0;
    for (int64_t first = 0; first < length; first += LANES) {
        if (step == 1 && can_skip(values + first, bar, job->descending))
            continue;
        if (held + LANES > job->capacity) {
            sort_keys(keys, held, spare);
            held = job->count;
            bar_key = keys[held - 1];
            bar = values[(uint32_t)bar_key * step];
        }
        for (int64_t place = first; place < st_min(first + LANES, length); place++) {
            keys[held] = st_sort_key(values[place * step], (uint32_t)place, job->descending);
            held += keys[held] < bar_key;
        }
    }
    sort_keys(keys, held, spare);
    const int64_t start = st_line_start(line, job->count, step);
    for (int64_t i = 0; i < job->count; i++) {
        const uint32_t place = (uint32_t)keys[i];
        job->values[start + i * step] = values[place * step];
        job->places[start + i * step] = (float)place;
    }
}

static st_status sort_lines(const void *context, int64_t task, void *scratch) {
    const sort_job *job = context;
    const int64_t end = st_min((task + 1) * job->lines_a_task, job->lines.outer * job->lines.inner);
    for (int64_t line = task * job->lines_a_task; line < end; line++)
        sort_line(job, line, scratch);
    return ST_OK;
}

st_status kernel_sort(st_lines lines, int64_t count, bool descending, float *values,
                      float *places) {
    sort_job job = {.lines = lines, .count = count, .descending = descending};
    job.values = values;
    job.places = places;
    job.capacity = st_min(count + st_max(count, LEAST_SPARE_ROOM), lines.length) + LANES;
    job.lines_a_task = st_parts(VALUES_A_TASK, lines.length);
    return st_parallel_for(st_parts(lines.outer * lines.inner, job.lines_a_task),
                           2 * job.capacity * sizeof(uint64_t), sort_lines, &job);
}
