#include "learn/ranks.h"

#include <inttypes.h>
#include <math.h>
#include <string.h>

#include "learn/moments.h"

constexpr int FEWEST_ROWS = 3;
constexpr int MOST_ROWS = 1 << 15;
constexpr int DIGIT_BITS = 8;
constexpr int DIGITS = 1 << DIGIT_BITS;
constexpr int PAIRS_UNINTERRUPTED = 1 << 20;

/* Of the largest value: more than another program's rounding would leave between the triangles. */
static const float MOST_ASYMMETRY = 1e-3F;

static st_status check_shape(const st_tensor *matrix) {
    if (matrix->dims != 2 || matrix->shape[0] != matrix->shape[1])
        return ST_FAIL(ST_INVALID, "it is %s, but must be N x N; make one of rows with eval.rdm",
                       st_tensor_describe(matrix).text);
    if (matrix->shape[0] < FEWEST_ROWS || matrix->shape[0] > MOST_ROWS)
        return ST_FAIL(ST_INVALID, "it is %s, but must have from %d to %d rows",
                       st_tensor_describe(matrix).text, FEWEST_ROWS, MOST_ROWS);
    return ST_OK;
}

static st_status check_symmetry(const float *values, int64_t size) {
    float largest = 0;
    for (int64_t i = 0; i < size * size; i++)
        largest = fabsf(values[i]) > largest ? fabsf(values[i]) : largest;
    for (int64_t i = 0; i < size; i++) {
        ST_TRY(st_check_interrupt());
        for (int64_t j = i + 1; j < size; j++)
            if (fabsf(values[i * size + j] - values[j * size + i]) > MOST_ASYMMETRY * largest)
                return ST_FAIL(ST_INVALID,
                               "it must be symmetric, but row %" PRId64 ", column %" PRId64
                               " is %g and its mirror image %g; add its transpose to it",
                               i + 1, j + 1, values[i * size + j], values[j * size + i]);
    }
    return ST_OK;
}

/* A float's magnitude rises with its other bits. Both zeros get one key. */
static uint32_t key_of(float value) {
    const uint32_t sign = 0x80000000U;
    uint32_t bits;
    memcpy(&bits, &value, sizeof bits);
    return bits & sign ? sign - (bits & ~sign) : sign + bits;
}

/* One pass of a radix sort, which unlike qsort is linear and can be interrupted. */
static st_status sort_by_digit(const st_ranked_pair *source, int64_t count, int shift,
                               st_ranked_pair *target) {
    int64_t starts[DIGITS + 1] = {};
    for (int64_t i = 0; i < count; i++)
        starts[(source[i].key >> shift) % DIGITS + 1]++;
    for (int digit = 0; digit < DIGITS; digit++)
        starts[digit + 1] += starts[digit];
    for (int64_t i = 0; i < count; i++)
        target[starts[(source[i].key >> shift) % DIGITS]++] = source[i];
    return st_check_interrupt();
}

static st_status sort_pairs(const float *values, st_ranks *ranks) {
    ST_ARENA(host, &st_host_heap);
    st_ranked_pair *spare = st_arena_take(&host, ranks->count, sizeof *spare);
    ST_TRY(host.status);
    st_ranked_pair *pair = ranks->sorted;
    for (int64_t i = 0; i < ranks->size; i++)
        for (int64_t j = i + 1; j < ranks->size; j++)
            *pair++ = (st_ranked_pair){key_of(values[i * ranks->size + j]), i, j};
    for (int shift = 0; shift < 32; shift += 2 * DIGIT_BITS) {
        ST_TRY(sort_by_digit(ranks->sorted, ranks->count, shift, spare));
        ST_TRY(sort_by_digit(spare, ranks->count, shift + DIGIT_BITS, ranks->sorted));
    }
    return ST_OK;
}

static st_status assign_ranks(st_ranks *ranks) {
    const int64_t size = ranks->size;
    for (int64_t i = 0; i < size; i++)
        ranks->ranks[i * size + i] = 0;
    int32_t rank = 0;
    for (int64_t i = 0, end = 0; i < ranks->count; i++) {
        if (i == end) {
            end = st_end_of_ties(ranks, i);
            rank = (int32_t)(i - (ranks->count - end));
        }
        const st_ranked_pair pair = ranks->sorted[i];
        ranks->ranks[pair.row * size + pair.column] = rank;
        ranks->ranks[pair.column * size + pair.row] = rank;
        ranks->sum_of_squares += (double)rank * rank;
        if (i % PAIRS_UNINTERRUPTED == 0)
            ST_TRY(st_check_interrupt());
    }
    return ST_OK;
}

st_status st_rank_pairs(const st_tensor *matrix, st_arena *host, st_ranks *result) {
    ST_TRY(check_shape(matrix));
    ST_TENSOR(checked);
    ST_TENSOR(values);
    ST_TRY(st_checked_rows(matrix, &checked));
    ST_TRY(st_tensor_contiguous(checked, ST_CPU, &values));
    const int64_t size = matrix->shape[0];
    ST_TRY(check_symmetry(values->data, size));

    st_ranks ranks = {.size = size, .count = size * (size - 1) / 2};
    ranks.sorted = st_arena_take(host, ranks.count, sizeof *ranks.sorted);
    ranks.ranks = st_arena_take(host, size * size, sizeof *ranks.ranks);
    ST_TRY(host->status);
    ST_TRY(sort_pairs(values->data, &ranks));
    ST_TRY(assign_ranks(&ranks));
    if (ranks.sum_of_squares == 0)
        return ST_FAIL(ST_INVALID, "all values above its diagonal are %g, so they have no order",
                       values->data[1]);
    *result = ranks;
    return ST_OK;
}
